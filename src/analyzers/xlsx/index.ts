import type { Analyzer } from "../analyzer.ts";
import { MB } from "../limits.ts";
import { metadata } from "../metadata.ts";
import { outline } from "../outline.ts";
import type { SheetReader } from "../tables/sheet.ts";
import { computeFrom, sectionsOf, tablesFrom } from "../tables/steps.ts";

/** A workbook unpacks to about seven times its size. */
const QUICK = MB / 2;

const sheets: SheetReader = async function* (input, wanted) {
  yield* (await import("./sheets.ts")).sheetsOf(input, wanted);
};

export const xlsx: Analyzer = {
  name: "Xlsx",
  claims: (mime) => /^application\/vnd\.(ms-excel|.*\.spreadsheetml\.|oasis\.opendocument\.spreadsheet)/.test(mime),
  steps: [
    { name: "text", quickBelow: QUICK, read: (input) => Promise.resolve({ sections: sectionsOf(sheets(input)) }) },
    outline,
    { name: "tables", quickBelow: QUICK, read: tablesFrom(sheets) },
    metadata,
  ],
  compute: computeFrom(sheets),
};
