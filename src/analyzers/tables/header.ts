import type { Cell, Row } from "./sheet.ts";
import { valueOf } from "./values.ts";

const CANDIDATES = 10;

const widthOf = ({ cells }: Row) => cells.filter((cell) => cell !== "").length;

/** Years are left out, since they often name columns. */
const numbersIn = ({ cells }: Row) =>
  cells
    .map(valueOf)
    .flatMap((cell) => (cell?.kind === "number" && !/^(19|20)\d\d$/.test(cell.value) ? cell.value : []));

const holdsValue = ({ cells }: Row) => cells.some(valueOf);

/**
 * The header is the widest of a sheet's first ten rows, and `body` is the index of the row after it. Where that row
 * is plainly a record, taking it would drop it and the records above it from every total, so it is not taken.
 */
export function headerOf(rows: Row[]): { cells: Cell[]; body: number } {
  const first = rows.slice(0, CANDIDATES);
  const widest = Math.max(...first.map(widthOf));
  const at = (row: Row) => ({ cells: row.cells, body: rows.indexOf(row) + 1 });
  const ties = first.filter((row) => widthOf(row) === widest);
  const header = (widest <= 2 && belowTitle(ties)) || ties[0];
  if (!header) return { cells: [], body: 0 };

  const numbers = numbersIn(header);
  if (numbers.length === 0) return at(header);
  // A header can be narrower than its records: it has an empty corner, or one of them has a remark beside it.
  const above = first
    .slice(0, rows.indexOf(header))
    .findLast((row) => row.cells.length > 1 && widthOf(row) * 2 >= widest && numbersIn(row).length === 0);
  if (above) return at(above);
  // Many banks export no header at all.
  return numbers.some((number) => /[-.]/.test(number)) ? { cells: [], body: rows.indexOf(header) } : at(header);
}

/** A title is as wide as a table of one or two columns. The header is then the last row of words above the values. */
function belowTitle(ties: Row[]): Row | undefined {
  const index = ties.findLastIndex((row) => !holdsValue(row));
  const [above, header] = [ties[index - 1], ties[index]];
  const titles = ties.slice(0, index);
  const belowHeader = !ties.slice(0, 1).some(holdsValue) && titles.some((row) => numbersIn(row).length > 0);
  const records = ties.length - index - 1;
  if (!above || !header || records < 2 || belowHeader) return undefined;
  const isWord = (cell: Cell) => typeof cell === "string" && /\p{L}{3}/u.test(cell) && !/^(null|nan|none)$/i.test(cell);
  const apart = header.number > above.number + 1 || widthOf(header) === 1;
  return apart && header.cells.every(isWord) ? header : undefined;
}
