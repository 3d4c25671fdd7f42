/** What a page says, without its markup, scripts or styles. Nothing in it is rendered or fetched. */
export async function htmlToText(html: string): Promise<string> {
  const { convert } = await import("html-to-text");
  const as = (format: string, options: object, ...selectors: string[]) =>
    selectors.map((selector) => ({ selector, format, options }));
  return convert(html, {
    wordwrap: false,
    baseElements: { selectors: [] },
    limits: { maxInputLength: Infinity },
    selectors: [
      ...as("skip", {}, "img", "template", "noscript", "svg", "hr"),
      ...as("inline", {}, "a"),
      ...as("heading", { uppercase: false }, "title", "h1", "h2", "h3", "h4", "h5", "h6"),
      ...as(
        "block",
        { leadingLineBreaks: 1, trailingLineBreaks: 1 },
        "tr",
        "dt",
        "dd",
        "option",
        "caption",
        "figcaption",
      ),
      ...as("inlineSurround", { suffix: "\t" }, "td", "th"),
    ],
  });
}
