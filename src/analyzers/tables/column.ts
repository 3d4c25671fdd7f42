import { readCompactDate } from "./dates.ts";
import type { Question } from "./question.ts";
import { isUnsaved, type Row, shown, type Value } from "./sheet.ts";
import type { Table } from "./table.ts";
import { Evidence, type Notations, readingIn, valueOf } from "./values.ts";

const STATED = {
  point: "english",
  comma: "continental",
  "month-first": "english",
  "day-first": "continental",
} as const;
const REMEDY = { number: '`decimal`: "point" or "comma"', date: '`dates`: "day-first" or "month-first"' };

/** A column that a question names. It reads its cells in the notation that they prove, and never guesses one. */
export class Column {
  readonly index: number;
  readonly name: string;
  /** Whether a cell that was already read might now be read otherwise. */
  changedItsMind = false;
  readonly #table: Table;
  readonly #stated: Notations;
  readonly #evidence = new Evidence();
  #doubted = false;

  constructor(table: Table, index: number, name: string, { decimal, dates }: Question) {
    this.index = index;
    this.name = name;
    this.#table = table;
    this.#stated = { number: decimal && STATED[decimal], date: dates && STATED[dates] };
  }

  /** Whether most of its first values are dates, so that 2024 is a year to it and 20240305 a day. */
  holdsDates(): boolean {
    const values = this.#table.opening.flatMap(({ cells }) => valueOf(cells[this.index]) ?? []);
    return values.filter(({ kind, value }) => kind === "date" || readCompactDate(value)).length * 2 > values.length;
  }

  learn(value?: Value): void {
    if (this.#evidence.learn(value) && this.#doubted) this.changedItsMind = true;
  }

  /** What `use` makes of a value. It is ambiguous only if its two readings would lead to different results. */
  resolve<T>(row: Row, value: Value, use: (reading: string) => T): T {
    if (value.continental === undefined) return use(value.value);
    this.#doubted = true;
    const notation = this.#stated[value.kind] ?? this.#evidence.notation(value.kind, this.#table.usualNotation(value));
    if (notation) return use(readingIn(value, notation));
    if (use(value.value) === use(value.continental)) return use(value.value);
    const readings = `it could be ${value.value} or ${value.continental}`;
    throw this.fault(row, `is ambiguous: ${readings}. Say which with ${REMEDY[value.kind]}`);
  }

  /**
   * Words such as "n/a" stand for no value, and a note on a row of its own is no record. Anything else with a digit
   * in it is reported, since to pass over it would give a result that is quietly short.
   */
  passOver(row: Row, expected: string): void {
    const isNote = this.#table.header.length > 1 && row.cells.filter((cell) => cell !== "").length === 1;
    const text = shown(row.cells[this.index]);
    if (/\p{Nd}/u.test(text) && !text.startsWith("#") && !isNote) throw this.fault(row, `is not ${expected}`);
  }

  requireSaved(row: Row): void {
    if (!isUnsaved(row.cells[this.index])) return;
    throw new Error(
      `In row ${row.number}, the cell in the column "${this.name}" has a formula but no saved value. ` +
        "Open the file in a spreadsheet program and save it again.",
    );
  }

  /** A number with a comma and no quotes around it falls into two cells, and pushes its row past the header. */
  requireWhole(row: Row): void {
    const { header, sheet } = this.#table;
    if (sheet.separator !== "," || header.length === 0 || row.cells.length <= header.length) return;
    const whole = `${shown(row.cells[this.index])},${shown(row.cells[this.index + 1])}`;
    if (valueOf(whole)) throw this.fault(row, `may be part of ${whole}: the row has more cells than the header`);
  }

  fault(row: Row, problem: string): Error {
    const cell = shown(row.cells[this.index]).slice(0, 60);
    return new Error(`In row ${row.number}, "${cell}" in the column "${this.name}" ${problem}.`);
  }
}
