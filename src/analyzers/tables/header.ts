import { type Cell, type Row, shown } from "./sheet.ts";
import { valueOf } from "./values.ts";

const CANDIDATES = 10;

const widthOf = ({ cells }: Row) => cells.filter((cell) => cell !== "").length;

/** Years are left out, since they often name columns. */
const numbersIn = ({ cells }: Row) =>
  cells
    .map(valueOf)
    .flatMap((cell) => (cell?.kind === "number" && !/^(19|20)\d\d$/.test(cell.value) ? cell.value : []));

const holdsValue = ({ cells }: Row) => cells.some(valueOf);

const kindAt = (row: Row | undefined, column: number) => valueOf(row?.cells[column])?.kind;

/** Whether most of what some rows have in a column is of one kind. */
function mostly(kind: string, rows: Row[], column: number): boolean {
  const filled = rows.filter(({ cells }) => cells[column]);
  return filled.filter((row) => kindAt(row, column) === kind).length * 2 > filled.length;
}

/** Whether a row has a value of this kind in a column where the others have them too. */
const shares = (kind: string, row: Row, others: Row[]) =>
  row.cells.some((_, column) => kindAt(row, column) === kind && mostly(kind, others, column));

/** Whether a row has a word above a column of numbers or dates. */
const namesValues = (row: Row, below: Row[]) =>
  row.cells.some(
    (cell, column) =>
      !valueOf(cell) &&
      !/^(#?n\/?a|null|nan|none|[-–?]*)$/i.test(shown(cell)) &&
      (mostly("number", below, column) || mostly("date", below, column)),
  );

/** The rows of more than one cell that lead up to a row with no gap. */
function runAbove(row: Row, rows: Row[]): Row[] {
  const above = rows.slice(0, rows.indexOf(row));
  const breaks = (other: Row, index: number) => widthOf(other) < 2 || row.number - other.number > above.length - index;
  return above.slice(above.findLastIndex(breaks) + 1);
}

/** Whether a row sticks out of a table that goes on above and below it, as one with a remark beside it does. */
function sticksOut(row: Row, run: Row[], below: Row[]): boolean {
  const width = Math.max(...run.map(({ cells }) => cells.length));
  const wider = below.filter(({ cells }) => cells.length > width).length;
  return run.length > 0 && row.cells.length > width && below.length - wider + Number(run.length > 1) > wider;
}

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

  const index = rows.indexOf(header);
  const below = (row: Row) => rows.slice(rows.indexOf(row) + 1, rows.indexOf(row) + 1 + CANDIDATES);
  const [numbers, run] = [numbersIn(header), runAbove(header, rows)];
  const unnamed = !namesValues(header, below(header));
  const dated = unnamed && shares("date", header, below(header));
  // Numbers that name columns come in a series. One alone is an amount, even if it could be a year.
  const alone = unnamed && header.cells.filter((_, column) => kindAt(header, column) === "number").length === 1;
  const continues =
    (alone && shares("number", header, run.slice(-1))) || (unnamed && sticksOut(header, run, below(header)));
  if (numbers.length === 0 && !dated && !continues) return at(header);

  // A header can be narrower than its records: it has an empty corner, or one of them has a remark beside it.
  const above = first
    .slice(0, index)
    .filter((row) => row.cells.length > 1 && (widthOf(row) * 2 >= widest || (continues && run.includes(row))))
    .filter((row) => numbersIn(row).length === 0 && !shares("date", row, below(row)));
  const own =
    above.findLast((row) => namesValues(row, below(row)) && !holdsValue(row)) ??
    above.find((row) => run.includes(row)) ??
    above.at(-1);
  if (own) return at(own);

  // Many banks export no header at all.
  const earlier = run.find((row) => shares("number", row, [header]) || shares("date", row, [header]));
  const amount = alone && numbers.length > 0 && shares("number", header, below(header));
  const isRecord = dated || amount || (continues && earlier) || numbers.some((number) => /[-.]/.test(number));
  return isRecord ? { cells: [], body: rows.indexOf(earlier ?? header) } : at(header);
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
