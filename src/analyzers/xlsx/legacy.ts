// The formats that SheetJS reads: .xls, .xlsb, and the HTML and XML that web sites export under the name .xls.
import * as XLSX from "@e965/xlsx";
import * as codePages from "@e965/xlsx/dist/cpexcel.full.mjs";
import { addRow, type Batch, type Cell, type Row, type Sheet } from "../tables/sheet.ts";
import { builtInFormat, cellMaker, withFormula } from "./cells.ts";
import { portionsOf } from "./portions.ts";

const BATCH_ROWS = 1000;
/** What SheetJS gives for the two built-in formats that follow the reader's locale. */
const LOCAL_FORMATS: Record<string, string | undefined> = {
  "m/d/yy": builtInFormat(14),
  "m/d/yy h:mm": builtInFormat(22),
};

XLSX.set_cptable(codePages);

function* booksIn(source: Buffer | string): Generator<XLSX.WorkBook> {
  // With `raw`, the cells of an HTML table stay as they are written and are not read as American dates and numbers.
  const options = { dense: true, raw: true, cellNF: true, cellText: false, cellHTML: false };
  try {
    if (typeof source === "string") yield XLSX.read(source, { ...options, type: "string" });
    else for (const portion of portionsOf(source)) yield XLSX.read(portion, { ...options, type: "buffer" });
  } catch (cause) {
    if (/password|encrypt/i.test(String(cause))) throw new Error("The file needs a password to open.", { cause });
    throw new Error("The file is damaged, cut short, or not a workbook.", { cause });
  }
}

export function* legacySheets(source: Buffer | string): Generator<Batch> {
  const sheets = new Map<string, Sheet>();
  for (const book of booksIn(source)) yield* batchesOf(book, sheets);
}

/** `sheets` are those of the earlier portions, one of which may go on in this one. */
function* batchesOf({ SheetNames, Sheets, Workbook }: XLSX.WorkBook, sheets: Map<string, Sheet>): Generator<Batch> {
  const makers = new Map<string, (number: number) => Cell>();

  function cellOf(cell: XLSX.CellObject | undefined, column: number): Cell {
    if (cell?.v === undefined) return "";
    if (cell.t === "b" || cell.t === "e") return XLSX.utils.format_cell(cell);
    if (typeof cell.v !== "number") return String(cell.v).replace(/\r\n?/g, "\n").trim();
    if (!Number.isFinite(cell.v)) return "";
    const pattern = String(cell.z ?? "General");
    const make =
      makers.get(pattern) ?? cellMaker(LOCAL_FORMATS[pattern] ?? pattern, Boolean(Workbook?.WBProps?.date1904));
    makers.set(pattern, make);
    return withFormula(make(cell.v), cell.f, column);
  }

  for (const name of SheetNames) {
    const sheet = sheets.get(name) ?? { name };
    sheets.set(name, sheet);
    const rows: Row[] = [];
    const notes: string[] = [];
    const grid = (Sheets[name]?.["!data"] ?? []) as ((XLSX.CellObject | undefined)[] | undefined)[];
    for (const [index, cells = []] of grid.entries()) {
      addRow(rows, index + 1, Array.from(cells, cellOf));
      for (const cell of cells) if (cell?.c) notes.push(...cell.c.map(({ t }) => t));
      if (rows.length === BATCH_ROWS) yield { sheet, rows: rows.splice(0) };
    }
    yield { sheet, rows, notes };
  }
}
