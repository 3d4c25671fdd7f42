// Streams the cells of an OpenDocument spreadsheet, which holds each one both as a value and as it is shown.
import type { Listener } from "../data/markup.ts";
import { requireWithin } from "../limits.ts";
import { decimalOf } from "../tables/numbers.ts";
import { addRow, type Batch, type Cell, UNSAVED } from "../tables/sheet.ts";
import type { Zip } from "../zip.ts";
import { withFormula } from "./cells.ts";
import { readPart, scanPart } from "./parts.ts";

const SPACING: Record<string, string | undefined> = { s: " ", tab: " ", "line-break": "\n" };
const CELLS = ["table-cell", "covered-table-cell"];
/** Text inside these is beside the cells, not in them. */
const NOTES = ["annotation", "frame", "custom-shape"];

export async function* odsSheets(zip: Zip): AsyncGenerator<Batch> {
  await readPart(zip, "META-INF/manifest.xml", {
    open(name) {
      if (name === "encryption-data") throw new Error("The file needs a password to open.");
    },
  });
  const batches: Batch[] = [];
  const chunks = scanPart(zip, "content.xml", gatherBatches(batches));
  while (!(await chunks.next()).done) yield* batches.splice(0);
}

function cellOf(attributes: Record<string, string>, shown: string): Cell {
  const { "office:value-type": type, "office:value": stored, "office:date-value": date } = attributes;
  if (date) return { kind: "date", value: date.slice(0, 19).replace("T00:00:00", ""), shown: shown || date };
  const number = Number(stored) * (type === "percentage" ? 100 : 1);
  if (!Number.isFinite(number) || type === "string" || type === "boolean") return shown;
  return { kind: "number", value: decimalOf(number), shown: shown || decimalOf(number) };
}

function gatherBatches(batches: Batch[]): Listener {
  let sheet = { name: "" };
  let notes: string[] = [];
  let [number, column, repeats, repeated] = [0, 0, 1, 0];
  let cells: Cell[] = [];
  let attributes: Record<string, string> = {};
  let [text, note] = ["", ""];
  let [paragraphs, noteDepth] = [0, 0];

  function write(piece: string) {
    if (noteDepth > 0) note += piece;
    else text += piece;
  }

  // A run of equal cells or rows is stored once with a count, and the empty ones run to the edge of the grid.
  function endCell() {
    const { "table:formula": formula, "office:value-type": type } = attributes;
    const cell = withFormula(formula && !type && !text ? UNSAVED : cellOf(attributes, text.trim()), formula, column);
    const start = column;
    column += Number(attributes["table:number-columns-repeated"] ?? 1);
    if (cell === "") return;
    requireWithin("columns", column);
    while (cells.length < column) cells.push(cells.length < start ? "" : cell);
  }

  function endRow() {
    if (cells.length > 0) {
      requireWithin("repeated cells", (repeated += (repeats - 1) * cells.length));
      let batch = batches.at(-1);
      if (batch?.sheet !== sheet) batches.push((batch = { sheet, rows: [] }));
      for (let row = 1; row <= repeats; row++) addRow(batch.rows, number + row, cells);
    }
    number += repeats;
  }

  return {
    open(name, found) {
      if (name === "p") paragraphs++;
      else if (NOTES.includes(name)) noteDepth++;
      else if (paragraphs > 0) write(SPACING[name] ?? "");
      else if (noteDepth > 0) return;
      else if (CELLS.includes(name)) [attributes, text] = [found, ""];
      else if (name === "table-row")
        [cells, column, repeats] = [[], 0, Number(found["table:number-rows-repeated"] ?? 1)];
      else if (name === "table") [sheet, notes, number] = [{ name: found["table:name"] ?? "" }, [], 0];
    },
    text(piece) {
      if (paragraphs > 0) write(piece);
    },
    close(name) {
      if (name === "p") {
        paragraphs--;
        write("\n");
      } else if (NOTES.includes(name)) {
        noteDepth--;
        if (note.trim()) notes.push(note.trim());
        note = "";
      } else if (noteDepth > 0) return;
      else if (CELLS.includes(name)) endCell();
      else if (name === "table-row") endRow();
      else if (name === "table") batches.push({ sheet, rows: [], notes });
    },
  };
}
