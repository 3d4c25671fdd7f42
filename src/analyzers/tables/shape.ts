import type { Cell, Notation, Value } from "./sheet.ts";
import type { Table } from "./table.ts";
import { Evidence, readingIn } from "./values.ts";

/** What a summary is told about a column, in place of its cells. */
export interface ColumnShape {
  kind: "number" | "date" | "text";
  /** How many records have something in it. */
  filled: number;
  /** For numbers, dates, and text that is mostly different. */
  range?: Range;
  /** For other text: the values that it holds most often. */
  common?: { value: string; count: number }[];
  /** In place of the range: a value that could be read in two ways, with nothing to say which. */
  ambiguous?: string;
}

interface Range {
  min: number | string;
  max: number | string;
}

const COMMON_VALUES = 5;
const LONGEST_VALUE = 100;
/** How many different values a table keeps count of at once, over all of its columns. */
const COUNTED_VALUES = 100_000;

function widened(range: Range | undefined, value: number | string): Range {
  if (!range) return { min: value, max: value };
  if (value < range.min) range.min = value;
  else if (value > range.max) range.max = value;
  return range;
}

/** The range of a column's numbers or dates in each notation, since the last row may be the one to settle it. */
class Span {
  count = 0;
  ranges: Partial<Record<Notation, Range>> = {};
  doubtful?: { cell: Cell; value: Value };

  add(cell: Cell, value: Value): void {
    const comparable = value.kind === "number" ? Number : String;
    const english = comparable(value.value);
    const continental = value.continental ? comparable(readingIn(value, "continental")) : english;
    this.count++;
    this.ranges.english = widened(this.ranges.english, english);
    this.ranges.continental = widened(this.ranges.continental, continental);
    if (value.continental) this.doubtful ??= { cell, value };
  }
}

/** Works out a column's shape from any number of cells, in bounded memory. */
export class ColumnProfile {
  readonly #table: Table;
  readonly #evidence = new Evidence();
  readonly #spans = { number: new Span(), date: new Span() };
  #counts = new Map<string, number>();
  #texts = 0;
  #repeats = 0;
  #range?: Range;

  constructor(table: Table) {
    this.#table = table;
  }

  add(cell: Cell, value?: Value): void {
    if (value) {
      this.#evidence.learn(value);
      this.#spans[value.kind].add(cell, value);
    } else if (typeof cell === "string" && cell) this.#addText(cell.slice(0, LONGEST_VALUE));
  }

  #addText(text: string): void {
    const count = this.#counts.get(text) ?? 0;
    this.#texts++;
    this.#counts.set(text, count + 1);
    if (count > 0) {
      this.#repeats++;
      return;
    }
    this.#range = widened(this.#range, text);
    const room = Math.max(100, COUNTED_VALUES / Math.max(5, this.#table.header.length));
    if (this.#counts.size > room) this.#counts = new Map(this.#mostCommon(room / 4));
  }

  #mostCommon(count: number): [string, number][] {
    return [...this.#counts]
      .filter(([, uses]) => uses > 1 || this.#counts.size <= count)
      .sort((a, b) => b[1] - a[1])
      .slice(0, count);
  }

  shape(): ColumnShape {
    const { number, date } = this.#spans;
    const filled = number.count + date.count + this.#texts;
    const kind = date.count > number.count ? "date" : "number";
    const { count, ranges, doubtful } = this.#spans[kind];
    if (count > 0 && count >= this.#texts) {
      if (!doubtful) return { kind, filled, range: ranges.english };
      const notation = this.#evidence.notation(kind, this.#table.usualNotation(doubtful.value));
      return notation
        ? { kind, filled, range: ranges[notation] }
        : { kind, filled, ambiguous: doubtful.cell as string };
    }
    if (this.#texts > COMMON_VALUES && this.#repeats * 4 < this.#texts)
      return { kind: "text", filled, range: this.#range };
    return {
      kind: "text",
      filled,
      common: this.#mostCommon(COMMON_VALUES).map(([value, count]) => ({ value, count })),
    };
  }
}
