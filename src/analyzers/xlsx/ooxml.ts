// Streams the cells of an .xlsx. SheetJS took 1,050 MB for one of 30 MB. ExcelJS's streaming reader does not format
// cells, and could not read 4 of 47 public workbooks.
import type { Listener } from "../data/markup.ts";
import { requireWithin } from "../limits.ts";
import { addRow, type Batch, type Cell, type Row, UNSAVED } from "../tables/sheet.ts";
import type { Zip } from "../zip.ts";
import { cellMaker, columnOf, withFormula } from "./cells.ts";
import { scanPart } from "./parts.ts";
import { readStrings, readWorkbook, relationsOf, unescaped, type Workbook } from "./workbook.ts";

const general = cellMaker("General", false);

export async function* ooxmlSheets(zip: Zip, main: string, wanted: (name: string) => boolean): AsyncGenerator<Batch> {
  const workbook = await readWorkbook(zip, main);
  for (const { name, part } of workbook.sheets.filter(({ name }) => wanted(name))) {
    const sheet = { name };
    const rows: Row[] = [];
    const chunks = scanPart(zip, part, gatherRows(workbook, rows));
    while (!(await chunks.next()).done) yield { sheet, rows: rows.splice(0) };
    yield { sheet, rows: [], notes: await notesOn(zip, part) };
  }
}

/** A sheet's comments and text boxes. */
async function notesOn(zip: Zip, sheet: string): Promise<string[]> {
  const notes: string[][] = [];
  for (const { type, part } of await relationsOf(zip, sheet)) {
    if (type === "comments") notes.push(await readStrings(zip, part, "comment"));
    if (type === "drawing") notes.push(await readStrings(zip, part, "p"));
  }
  return notes.flat().filter(Boolean);
}

function gatherRows({ strings, styles }: Workbook, rows: Row[]): Listener {
  let number = 0;
  let cells: Cell[] = [];
  let column = -1;
  let attributes: Record<string, string> = {};
  let [value, inline, formula] = ["", "", ""];
  let [hasValue, hasFormula] = [false, false];
  let inside = "";
  let inGuide = false;

  function cell(): Cell {
    const type = attributes.t ?? "n";
    // Only a formula that gives text can have saved an empty result.
    const saved = value || inline || type === "inlineStr" || (type === "str" && hasValue);
    if (hasFormula && !saved) return withFormula(UNSAVED, formula, column);
    if (inline || !value) return unescaped(inline);
    if (type === "s") return strings[Number(value)] ?? "";
    if (type === "b") return /1|true/i.test(value) ? "TRUE" : "FALSE";
    if (type === "d") return value.replace(/T00:00:00(\.0+)?Z?$/, "");
    if (type !== "n" || !Number.isFinite(Number(value))) return unescaped(value);
    return withFormula((styles[Number(attributes.s ?? 0)] ?? general)(Number(value)), formula, column);
  }

  return {
    open(name, found) {
      inside = name;
      // Rows and cells need not say where they are, in which case each follows the last.
      if (name === "c") {
        attributes = found;
        column = found.r ? columnOf(found.r) : column + 1;
        value = inline = formula = "";
        hasValue = hasFormula = false;
      } else if (name === "row") [number, cells, column] = [Number(found.r ?? number + 1), [], -1];
      else if (name === "v") hasValue = true;
      else if (name === "f") hasFormula = true;
      else if (name === "rPh") inGuide = true;
    },
    text(text) {
      if (inside === "v") value += text;
      else if (inside === "t" && !inGuide) inline += text;
      else if (inside === "f") formula += text;
    },
    close(name) {
      inside = "";
      if (name === "c") {
        const made = cell();
        if (made === "") return;
        requireWithin("columns", column + 1);
        while (cells.length < column) cells.push("");
        cells[column] = made;
      } else if (name === "row") addRow(rows, number, cells);
      else if (name === "rPh") inGuide = false;
    },
  };
}
