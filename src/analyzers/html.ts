// html-to-text builds a tree and recurses, so it overflows on old pages that never close <font>, and it takes
// XHTML's <title/> to run to the end of the file. The parser's own events have neither problem.
import { requireWithin } from "./limits.ts";

const names = (list: string) => new Set(list.split(" "));

const UNSEEN = names(
  "script style template svg iframe noframes noembed xml ix:header rt rp annotation annotation-xml datalist",
);
const PARAGRAPHS = names("title p h1 h2 h3 h4 h5 h6 blockquote pre table figure hr");
const LINES = names(
  "body div section article aside header footer main nav address center form fieldset legend details summary " +
    "dialog ul ol li dl dt dd tr caption figcaption option textarea noscript",
);
const CELLS = names("td th");
const APART = names("button label select input");
const PREFORMATTED = names("pre textarea xmp");

/** What may stand between two words. Of several in a row, the widest is written. */
const GAPS = ["", " ", "\t", "\n", "\n\n"];

/** What a page says, without its markup, scripts or styles. Nothing in it is rendered or fetched. */
export async function htmlToText(html: string, { without = [] }: { without?: string[] } = {}): Promise<string> {
  const { Parser } = await import("htmlparser2");
  const pieces: string[] = [];
  const open = { elements: 0, unseen: 0, preformatted: 0 };
  let gap = "";
  // A cell's first and last paragraphs stay on its row. The tabs are those that empty cells leave.
  let [cellStarted, tabs, column] = [false, 0, 0];

  function widen(to: string) {
    if (!cellStarted && GAPS.indexOf(to) > GAPS.indexOf(gap)) gap = to;
  }

  function write(text: string) {
    if (!text) return;
    pieces.push(tabs > 0 && !gap.includes("\n") ? "" : gap, "\t".repeat(tabs), text);
    [gap, cellStarted, tabs] = ["", false, 0];
  }

  function cross(name: string, step: 1 | -1) {
    requireWithin("unclosed HTML elements", (open.elements += step));
    if (UNSEEN.has(name) || without.includes(name)) open.unseen += step;
    if (PREFORMATTED.has(name)) open.preformatted += step;
    if (open.unseen > 0) return;
    if (name === "tr") [cellStarted, tabs, column] = [false, 0, 0];
    if (PARAGRAPHS.has(name)) widen("\n\n");
    else if (LINES.has(name)) widen("\n");
    else if (APART.has(name)) widen(" ");
    else if (name === "br" && step === 1) widen(gap.includes("\n") ? "\n\n" : "\n");
    else if (CELLS.has(name) && step === 1) {
      if (!cellStarted && column > 0) gap = "";
      tabs += Number(column++ > 0);
      cellStarted = true;
    }
  }

  function ontext(raw: string) {
    if (open.unseen > 0) return;
    const text = raw.replace(/[\u00ad\u200b\ufeff]/g, "");
    if (open.preformatted > 0) write(text.replace(/\r\n?/g, "\n"));
    else flow(text);
  }

  function flow(text: string) {
    const words = text.replace(/[\t-\r \u00a0]+/g, " ");
    if (words.startsWith(" ")) widen(" ");
    write(words.replace(/^ | $/g, ""));
    if (words.endsWith(" ")) widen(" ");
  }

  new Parser(
    { onopentag: (name) => cross(name, 1), onclosetag: (name) => cross(name, -1), ontext },
    { recognizeSelfClosing: true, recognizeCDATA: true },
  ).end(html);
  return pieces.join("").trim();
}
