// The order to read a page in. Poppler finds its blocks of text well, but its own order can put the top of the right
// column before the left one, and gives a table column by column, which parts every figure from its label.
import type { Block, Box, Line } from "../../programs/poppler.ts";

/** A cell that belongs with what stands beside it: a figure, a date, or a label that ends in a colon. */
const BINDING_CELL = /^(?=.*\d)\P{L}*(\p{L}{1,3}\P{L}*)?$|^.{1,40}:$/u;
/** The bullet or number of an item in a list. */
const MARKER = /^([^\p{L}\p{N}]|\(?\w{1,3}[.)])$/u;
const PROSE_CHARACTERS = 28;
const LINES_IN_A_CELL = 6;

/** A page's text, found by cutting it along the white gaps between its blocks until each piece is a block or a table. */
export function inReadingOrder(blocks: Block[]): string {
  const columns = cut(blocks, "left", "right");
  if (isTable(columns)) return cut(blocks, "top", "bottom").map(asTableBand).join("\n");
  const pieces = columns.length > 1 ? (offTheGutter(blocks, columns) ?? aroundProse(columns)) : stretches(blocks);
  return (pieces.length > 1 ? pieces.map(inReadingOrder) : blocks.map(asParagraph)).join("\n\n");
}

/** Groups of boxes with a clear gap between them along one axis. Boxes keep their order within a group. */
function cut<T extends Box>(boxes: T[], from: "left" | "top", to: "right" | "bottom"): T[][] {
  const groupOf = new Map<T, number>();
  let [group, reach] = [-1, -Infinity];
  for (const box of boxes.toSorted((a, b) => a[from] - b[from])) {
    // The boxes of lines that follow each other overlap by a point or two.
    if (box[from] >= reach - 2) group++;
    reach = Math.max(reach, box[to]);
    groupOf.set(box, group);
  }
  const groups = Array.from({ length: group + 1 }, (): T[] => []);
  for (const box of boxes) groups[groupOf.get(box) ?? 0]?.push(box);
  return groups;
}

/** Bands from top to bottom. Those that share a gutter stay together: paragraphs end side by side by chance. */
function stretches(blocks: Block[]): Block[][] {
  const hasGutter = (band: Block[]) => cut(band, "left", "right").length > 1;
  return joined(cut(blocks, "top", "bottom"), (above, below) => hasGutter(above) && hasGutter([...above, ...below]));
}

/** A short title or a page number can stand in the gutter, above or below the columns that it seems to divide. */
function offTheGutter(blocks: Block[], columns: Block[][]): Block[][] | undefined {
  const between = columns.slice(1, -1).flatMap((column) => (linesIn(column).length <= 3 ? column : []));
  const rest = blocks.filter((block) => !between.includes(block));
  const above = between.filter(({ bottom }) => rest.every(({ top }) => bottom <= top));
  const below = between.filter(({ top }) => rest.every(({ bottom }) => top >= bottom));
  if (between.length === 0 || above.length + below.length < between.length) return undefined;
  return [above, rest, below].filter((piece) => piece.length > 0);
}

/** Beside a column of prose, narrow columns stay together, since they may be a table. */
const aroundProse = (columns: Block[][]) =>
  columns.some(isProse) ? joined(columns, (left, right) => !isProse(left) && !isProse(right)) : columns;

function joined<T>(groups: T[][], belong: (before: T[], after: T[]) => boolean): T[][] {
  const all: T[][] = [];
  for (const group of groups) {
    const last = all.at(-1);
    if (last && belong(last, group)) last.push(...group);
    else all.push([...group]);
  }
  return all;
}

const linesIn = (blocks: Block[]) => blocks.flatMap(({ lines }) => lines);
const middle = ({ top, bottom }: Box) => (top + bottom) / 2;
const isLevel = (a: Box, b: Box) => Math.abs(middle(a) - middle(b)) < Math.min(a.bottom - a.top, b.bottom - b.top) / 2;

/** The long lines of paragraphs. Chinese and Japanese say as much in half the characters. */
function runningText(column: Block[]): Line[] {
  const isLong = ({ text }: Line) => text.length + (text.match(/[\u3040-\ud7ff]/g)?.length ?? 0) >= PROSE_CHARACTERS;
  return linesIn(column.filter(({ lines }) => lines.length > 2)).filter(isLong);
}

const isProse = (column: Block[]) => runningText(column).length > linesIn(column).length / 3;

/** Court papers and manuscripts count their lines in the margin, and a sentence runs on past the numbers. */
function isLineNumbers(column: Block[]): boolean {
  const numbers = linesIn(column).sort((a, b) => a.top - b.top);
  const counting = numbers.filter(({ text }, index) => Number(text) === Number(numbers[index - 1]?.text) + 1);
  return counting.length >= Math.max(10, 0.8 * numbers.length);
}

/** Whether some column is made of cells that belong with what stands level with them in the others. */
function isTable(columns: Block[][]): boolean {
  const [prose, ...moreProse] = columns.filter(isProse);
  if (columns.length < 2 || moreProse.length > 0 || (columns.length === 2 && columns.some(isLineNumbers))) return false;

  // With no prose around, a few words that stand alone are a cell too.
  const binds = ({ text }: Line, alone: boolean) =>
    BINDING_CELL.test(text) || MARKER.test(text) || (alone && !prose && text.length < PROSE_CHARACTERS);

  return columns.some((column) => {
    const cells = column.flatMap(({ lines }) => lines.filter((line) => binds(line, lines.length === 1)));
    if (cells.length < linesIn(column).length / 2) return false;
    const standBeside = (lines: Line[]) =>
      cells.filter((cell) => lines.some((line) => isLevel(line, cell))).length >= 0.7 * cells.length;
    if (!prose || prose === column) return standBeside(linesIn(columns.filter((other) => other !== column).flat()));

    // A table in the margin of an article stands beside its running text by chance, and has far fewer lines.
    const byDesign = linesIn(prose).length <= 3 * cells.length || cells.every(({ text }) => MARKER.test(text));
    const byChance = new Set(byDesign ? [] : runningText(prose));
    return standBeside(linesIn(prose).filter((line) => !byChance.has(line)));
  });
}

/** A band across a table is one row of wrapped cells, or many close rows, or something else, such as two addresses. */
function asTableBand(blocks: Block[]): string {
  const columns = cut(blocks, "left", "right");
  const isOneCell = (column: Block[]) =>
    column.length === 1 &&
    linesIn(column).length <= LINES_IN_A_CELL &&
    linesIn(column).filter(({ text }) => BINDING_CELL.test(text)).length <= 1;
  if (columns.length > 1 && columns.every(isOneCell) && blocks.some(({ lines }) => lines.length === 1)) {
    return columns.map((column) => asCell(linesIn(column).map(({ text }) => text))).join("\t");
  }
  return isTable(columns) || blocks.every(({ lines }) => lines.length === 1) ? asRows(blocks) : inReadingOrder(blocks);
}

/** A line for each row, with tabs between its cells. */
function asRows(blocks: Block[]): string {
  const above = new Map(blocks.flatMap(({ lines }) => lines.map((line, index) => [line, lines[index - 1]] as const)));
  const downwards = linesIn(blocks).sort((a, b) => middle(a) - middle(b));
  const rows = joined(
    downwards.map((line) => [line]),
    ([first], [line]) => Boolean(first && line && isLevel(first, line)),
  );

  // A row of words alone, each under a line of its own block and going on from it, is wrapped text.
  const goesOn = (line: Line) => above.get(line) && !BINDING_CELL.test(line.text) && /^[\p{Ll}(]/u.test(line.text);
  const cellOf = new Map<Line | undefined, string[]>();
  const table = rows.map((row) =>
    row
      .sort((a, b) => a.left - b.left)
      .flatMap((line) => {
        const cell = (row.every(goesOn) && cellOf.get(above.get(line))) || [];
        cellOf.set(line, cell);
        return cell.push(line.text) === 1 ? [cell] : [];
      }),
  );
  const written = table.map((cells) => cells.map(asCell).join("\t"));
  return written.filter(Boolean).join("\n");
}

const asCell = (lines: string[]) => unhyphenated(lines).replaceAll("\n", " ");
const asParagraph = ({ lines }: Block) => unhyphenated(lines.map(({ text }) => text));
const unhyphenated = (lines: string[]) => lines.join("\n").replace(/(?<=\p{L})[-\u00ad]\n(?=\p{Ll})/gu, "");
