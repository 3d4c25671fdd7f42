import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { htmlToText } from "../../src/analyzers/html.ts";
import { escaped } from "../support/documents.ts";
import { read } from "../support/reading.ts";

describe("HTML", () => {
  test.each([
    [
      "parts paragraphs and lines",
      "<h1>Tides</h1><p>High<br>Low</p><ul><li>Neap<li>Spring</ul>",
      "Tides\n\nHigh\nLow\n\nNeap\nSpring",
    ],
    [
      "keeps a word whole across its markup",
      "<b>H</b>ar&shy;<i>bour</i>\n  <a href=/x>dues</a>&nbsp;rise",
      "Harbour dues rise",
    ],
    [
      "keeps a row on one line",
      "<table><tr><td><p>Tea</p><td><td> <div>4</div><tr><th>Rope<td>9</table>",
      "Tea\t\t4\nRope\t9",
    ],
    ["keeps preformatted text as it is", "<p>Run:<pre>if x:\r\n    y &lt; 2</pre>", "Run:\n\nif x:\n    y < 2"],
    [
      "leaves out what is never shown",
      "<!-- a --><script>if (a<b) '<p>c'</script><style>d{}</style><template>e</template><svg><title>f</title></svg>Seen",
      "Seen",
    ],
    [
      "gives what it shows without scripts",
      "<noscript><p>Thread</p></noscript><noframes><p>Upgrade</p></noframes>",
      "Thread",
    ],
    ["leaves out the pronunciation above a word", "<ruby>東<rt>とう</rt>京<rt>きょう</rt></ruby>", "東京"],
    [
      "may close its title and scripts as XHTML does",
      '<head><title/><script src="a.js"/></head><p>Chapter one</p>',
      "Chapter one",
    ],
    ["may leave thousands of elements open", "<font>a ".repeat(5000), "a ".repeat(5000).trim()],
  ])("%s", async (_, html, text) => {
    expect(await htmlToText(html)).toBe(text);
  });

  test("fails past the limit on unclosed elements", async () => {
    await expect(htmlToText("<div>".repeat(20_001))).rejects.toThrow("20,000 unclosed HTML elements");
  });

  test("loses no word and joins no two, whatever blocks they are in", async () => {
    const tag = fc.constantFrom("p", "div", "li", "h2", "td", "tr", "table", "pre", "button");
    const blocks = fc.array(
      fc.tuple(fc.array(tag, { minLength: 1, maxLength: 3 }), fc.stringMatching(/^[a-zé<&]{1,6}$/)),
      { minLength: 1 },
    );
    const property = fc.asyncProperty(blocks, async (all) => {
      const html = all.map(([tags, word]) =>
        tags.reduce((inner, name) => `<${name}>${inner}</${name}>`, escaped(word)),
      );
      expect((await htmlToText(html.join(""))).split(/\s+/)).toEqual(all.map(([, word]) => word));
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe("an HTML file's charset", () => {
  const latin1 = (html) => Buffer.from(html, "latin1");
  const GREETING = "<p>\xcf\xf0\xe8\xe2\xe5\xf2</p>";

  test.each([
    ["is the one in its meta element", latin1(`<meta charset="windows-1251">${GREETING}`), "Привет"],
    [
      "is the one in its content type",
      latin1('<META HTTP-EQUIV=Content-Type CONTENT="text/html; charset=Shift_JIS">\x93\x8c\x8b\x9e'),
      "東京",
    ],
    ["is the one in its XML declaration", latin1(`<?xml version="1.0" encoding="windows-1251"?>${GREETING}`), "Привет"],
    [
      "may be declared after a long script",
      latin1(`<script>${" ".repeat(5000)}</script><meta charset=cp1251>${GREETING}`),
      "Привет",
    ],
    ["is UTF-8 when it was saved again as that", Buffer.from('<meta charset="iso-8859-1"><p>Café</p>'), "Café"],
    ["is that of its byte order mark", Buffer.from('\ufeff<meta charset="utf-8"><p>Café</p>', "utf16le"), "Café"],
    ["is Windows-1252 when it names none that exists", latin1('<meta charset="none"><p>4 \x80</p>'), "4 €"],
  ])("%s", async (_, bytes, text) => {
    expect(await read("page.html", bytes, { only: ["text"] })).toMatchObject({ analyzer: "Text", text });
  });
});
