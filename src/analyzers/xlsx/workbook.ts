// What the sheets of an .xlsx share: their names, the strings that cells point at, and the number formats.
import { posix } from "node:path";
import { type Listener, localName } from "../data/markup.ts";
import type { Cell } from "../tables/sheet.ts";
import type { Zip } from "../zip.ts";
import { builtInFormat, cellMaker } from "./cells.ts";
import { readPart } from "./parts.ts";

export interface Workbook {
  sheets: { name: string; part: string }[];
  strings: string[];
  /** By a cell's style number. */
  styles: ((number: number) => Cell)[];
}

/** The parts that a part points at. The package itself is the part "". */
export async function relationsOf(zip: Zip, part: string) {
  const relations: { id: string; type: string; part: string }[] = [];
  const folder = posix.dirname(part);
  await readPart(zip, posix.join(folder, "_rels", `${posix.basename(part)}.rels`), {
    open(_, { Id: id = "", Type: type = "", Target: target }) {
      if (target) relations.push({ id, type: posix.basename(type), part: posix.resolve("/", folder, target).slice(1) });
    },
  });
  return relations;
}

export async function readWorkbook(zip: Zip, main: string): Promise<Workbook> {
  const relations = await relationsOf(zip, main);
  const partFor = (type: string) => relations.find((relation) => relation.type === type)?.part;
  const sheets: Workbook["sheets"] = [];
  let from1904 = false;
  await readPart(zip, main, {
    open(name, attributes) {
      if (name === "workbookPr") from1904 ||= /^(1|true)$/.test(attributes.date1904 ?? "");
      if (name !== "sheet") return;
      const id = Object.entries(attributes).find(([key]) => localName(key) === "id")?.[1];
      const part = relations.find((relation) => relation.id === id)?.part;
      if (part) sheets.push({ name: unescaped(attributes.name ?? ""), part });
    },
  });
  if (sheets.length === 0) throw new Error("The file is damaged or is not a workbook: it has no sheets.");
  return {
    sheets,
    strings: await readStrings(zip, partFor("sharedStrings"), "si"),
    styles: await readStyles(zip, partFor("styles"), from1904),
  };
}

/** Excel writes characters that XML cannot hold, and carriage returns, as _x000D_. */
export function unescaped(text: string): string {
  if (!text.includes("_x") && !text.includes("\r")) return text.trim();
  const plain = text.replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
  return plain.replace(/\r+\n?/g, "\n").trim();
}

/** The text of each `item` element in a part, without the phonetic guides that Japanese text carries. */
export async function readStrings(zip: Zip, part: string | undefined, item: string): Promise<string[]> {
  const strings: string[] = [];
  let [text, inText, inGuide] = ["", false, false];
  const listener: Listener = {
    open(name) {
      if (name === "rPh") inGuide = true;
      inText = name === "t" && !inGuide;
    },
    text(piece) {
      if (inText) text += piece;
    },
    close(name) {
      inText = false;
      if (name === "rPh") inGuide = false;
      if (name !== item) return;
      strings.push(unescaped(text));
      text = "";
    },
  };
  await readPart(zip, part, listener);
  return strings;
}

async function readStyles(zip: Zip, part: string | undefined, from1904: boolean): Promise<Workbook["styles"]> {
  const patterns = new Map<number, string>();
  const ids: number[] = [];
  let section = "";
  await readPart(zip, part, {
    open(name, { numFmtId = "0", formatCode = "" }) {
      if (["numFmts", "cellXfs", "cellStyleXfs", "dxfs"].includes(name)) section = name;
      if (name === "numFmt" && section === "numFmts") patterns.set(Number(numFmtId), formatCode || "General");
      if (name === "xf" && section === "cellXfs") ids.push(Number(numFmtId));
    },
  });
  const makers = new Map(
    [...new Set(ids)].map((id) => [id, cellMaker(patterns.get(id) ?? builtInFormat(id), from1904)]),
  );
  return ids.flatMap((id) => makers.get(id) ?? []);
}
