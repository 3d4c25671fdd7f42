// People put tables side by side on one sheet, with an empty column between them.
import { type Cell, isUnsaved } from "./sheet.ts";
import type { Table } from "./table.ts";
import { valueOf } from "./values.ts";

/** Columns whose numbers label their rows. */
const NAMES_ROWS = /^(year|month|week|day|id|no\.?|nr\.?|#)$/i;

/** The columns from `start` up to, but without, `end`. */
interface Block {
  start: number;
  end: number;
}

/**
 * Divides all of a sheet's columns among its tables. An empty column may also be a gap within one table, so it divides
 * only where each side has labels of its own, and amounts after them.
 */
export function blocksOf({ header, opening }: Table, isLabel: (cell: Cell) => boolean): Block[] {
  const starts: number[] = [];
  let [start, labelled] = [0, false];
  for (const [column, name] of header.entries()) {
    const cells = opening.map((row) => row.cells[column] ?? "").filter(Boolean);
    const words = cells.filter((cell) => !isUnsaved(cell) && valueOf(cell)?.kind !== "number");
    if (!name && cells.length === 0) [start, labelled] = [column + 1, false];
    else if (words.length * 2 > cells.length || words.some(isLabel) || (column === start && NAMES_ROWS.test(name)))
      labelled = true;
    else if (labelled && cells.length > 0 && starts.at(-1) !== start) starts.push(start);
  }
  return [0, ...starts.slice(1)].map((start, index) => ({ start, end: starts[index + 1] ?? Infinity }));
}
