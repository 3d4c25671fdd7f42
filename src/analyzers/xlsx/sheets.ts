import { readFile } from "node:fs/promises";
import type { Input } from "../analyzer.ts";
import { decode, decodeFile, headOf, looksPrintable } from "../decoding.ts";
import { requireWithin } from "../limits.ts";
import type { Batch } from "../tables/sheet.ts";
import { isZip, openZip } from "../zip.ts";
import { odsSheets } from "./ods.ts";
import { ooxmlSheets } from "./ooxml.ts";
import { relationsOf } from "./workbook.ts";

/** A compound file, or the first record of a workbook from before Excel 5. */
const BINARY = /^(d0cf11e0|090[0248])/;

/** Chooses a reader by the bytes, since banks and shops give the name .xls to anything that Excel will open. */
export async function* sheetsOf(input: Input, wanted: (name: string) => boolean = () => true): AsyncGenerator<Batch> {
  const head = await headOf(input.path);
  if (isZip(head)) yield* zipped(input, wanted);
  else if (BINARY.test(head.toString("hex", 0, 4))) yield* whole(input, (bytes) => bytes);
  else if (!looksPrintable(head)) throw new Error("The file is damaged, cut short, or not a workbook.");
  else if (/^\s*</.test(decode(head))) yield* whole(input, decode);
  else yield* (await import("../data/csv.ts")).csvSheets(decodeFile(input.path));
}

async function* zipped(input: Input, wanted: (name: string) => boolean): AsyncGenerator<Batch> {
  const zip = await openZip(input.path);
  try {
    const main = (await relationsOf(zip, "")).find(({ type }) => type === "officeDocument")?.part ?? "xl/workbook.xml";
    if (zip.has("META-INF/manifest.xml") || zip.has("content.xml")) yield* odsSheets(zip);
    else if (main.endsWith(".bin")) yield* whole(input, (bytes) => bytes);
    else yield* ooxmlSheets(zip, main, wanted);
  } finally {
    zip.close();
  }
}

async function* whole({ path, size }: Input, prepare: (bytes: Buffer) => Buffer | string): AsyncGenerator<Batch> {
  requireWithin("bytes in a document", size);
  yield* (await import("./legacy.ts")).legacySheets(prepare(await readFile(path)));
}
