import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { rtfToText } from "../../src/analyzers/rtf.ts";
import { read } from "../support/reading.ts";

const { raw } = String;
const textOf = (content) => rtfToText(Buffer.from(`{\\rtf1${content}}`, "latin1"));
const unicode = (code) => `\\u${code}`;

test.each([
  ["the document's code page", raw`\ansi\ansicpg1251 \'cf\'f0\'e8\'e2\'e5\'f2`, "Привет"],
  ["Windows-1252 when it names none", `\\ansi \\'80 5 \\'93caf\xe9\\'94`, "€ 5 “café”"],
  [
    "each font's own code page",
    raw`{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset238 Arial CE;}}\f0\'e8{\f1\'e8}\'e8`,
    "èčè",
  ],
  [
    "the default font's code page",
    raw`\deff1{\fonttbl\f0\fcharset0 Arial;\f1\fcharset161 Arial;}\f0\'e1\plain\'e1`,
    "áα",
  ],
  ["two-byte characters whose second byte is a letter or a backslash", raw`\ansicpg932 \'83e\'83\\\'95\'5c`, "テソ表"],
  ["the old Mac code page", raw`\mac caf\'8e`, "café"],
  ["the Symbol font", raw`{\fonttbl{\f3\fcharset2 Symbol;}}5 {\f3 m}g at 4{\f3\'b0}C`, "5 μg at 4°C"],
  ["the DOS code page", raw`\pc caf\'82`, "café"],
  [
    "Unicode without its stand-ins",
    `${unicode(269)}c\\uc2${unicode(24180)}\\'94\\'4e!\\uc0${unicode(-10179)}${unicode(-8704)}`,
    "č年!😀",
  ],
  ["only the Unicode of text that comes twice", `{\\upr{?}{\\*\\ud{${unicode(937)}?}}}`, "Ω"],
])("RTF is read in %s", (_, content, text) => {
  expect(textOf(content)).toBe(text);
});

test("RTF gives paragraphs, rows and what its fields show", () => {
  const content = raw` One\par Two\
{\field{\*\fldinst HYPERLINK "x"}{\fldrslt Three}}\emdash\{4\}\par\trowd Tea\cell\cell 4\cell\row Rope\cell\row`;
  expect(textOf(content)).toBe("One\nTwo\nThree—{4}\nTea\t\t4\nRope");
});

test("RTF leaves out styles, pictures, binary data and tracked deletions", () => {
  const content = raw`{\stylesheet{\s1 Normal;}}{\info{\author Ann}}{\*\generator Pad;}{\pict 89504e47}{\pict\bin3 }}{}Rent is {\deleted 900}{\b\*\cs7 950}`;
  expect(textOf(content)).toBe("Rent is 950");
});

test("an RTF file gives its notes, text boxes and headers under their names", async () => {
  const box = raw`{\shp{\*\shpinst{\sp{\sn fill}{\sv 1}}{\shptxt Draft}}{\shprslt{\*\do{\dptxbxtext Draft}}}}`;
  const file = raw`{\rtf1{\header Lease}Rent{\footnote Monthly} is${box} due{\footnote\ftnalt By law}.}`;
  const { analyzer, sections } = await read("lease.rtf", file);
  expect(analyzer).toBe("Doc");
  expect(sections.map(({ label, text }) => [label, text])).toEqual([
    [undefined, "Rent is due."],
    ["Text boxes", "Draft"],
    ["Footnotes", "Monthly"],
    ["Endnotes", "By law"],
    ["Headers and footers", "Lease"],
  ]);
});

test("RTF that is cut short or nested without end says so", () => {
  expect(() => rtfToText(Buffer.from(raw`{\rtf1 Rent is {\b du`))).toThrow("cut short");
  expect(() => textOf("{".repeat(600))).toThrow("500 levels of nesting");
});

test("any word comes back from RTF's Unicode escapes", () => {
  const word = fc.string({ unit: fc.constantFrom("a", "{", "\\", "é", "ж", "語", "한", "😀") });
  const escape = (unit) => `${unicode((unit.charCodeAt(0) << 16) >> 16)}?`;
  fc.assert(
    fc.property(word, (text) => {
      expect(textOf(text.split("").map(escape).join("\r\n"))).toBe(text);
    }),
    { seed: 1 },
  );
});
