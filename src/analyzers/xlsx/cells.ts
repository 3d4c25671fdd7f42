import { dateFromSerial, format, getFormatFromId, getFormatInfo, isValidFormat } from "numfmt";
import { twoDigits } from "../tables/dates.ts";
import { decimalOf } from "../tables/numbers.ts";
import type { Cell, Stored } from "../tables/sheet.ts";

const ISO_DAY = "yyyy-mm-dd";
/** Old Mac workbooks count their days from 1904. */
const DAYS_TO_1904 = 1462;
const LAST_DAY = 2_958_465;
const CACHED_DATES = 20_000;

/** These are shown in the reader's own locale, which the file does not record. ISO is right in all of them. */
export function builtInFormat(id: number): string {
  if (id === 22) return `${ISO_DAY} hh:mm`;
  if (id === 32 || id === 33) return "h:mm:ss";
  return id === 14 || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? ISO_DAY : getFormatFromId(id) || "General";
}

const show = (pattern: string, number: number) =>
  format(pattern, number, { throws: false, nbsp: false, dateErrorNumber: true }).replace(/ {2,}/g, " ").trim();

/** Formatting takes most of a cell's time, and a computation looks at few cells as they are shown. */
class Amount implements Stored {
  readonly kind = "number";
  readonly value: string;
  readonly #pattern: string;
  readonly #number: number;

  constructor(pattern: string, number: number, scale: number) {
    this.value = decimalOf(number * scale);
    this.#pattern = pattern;
    this.#number = number;
  }

  get shown(): string {
    return show(this.#pattern, this.#number);
  }
}

/** Makes the function that turns a stored number into a cell, for one number format. A percentage of 12% is 12. */
export function cellMaker(pattern: string, from1904: boolean): (number: number) => Cell {
  // General would show a long account number as 1.23457E+11, by which nobody could find it.
  if (/^(general|@)$/i.test(pattern) || !isValidFormat(pattern)) return plain;
  const { type, isDate, isPercent } = getFormatInfo(pattern);
  if (!isDate) return (number) => new Amount(pattern, number, isPercent ? 100 : 1);
  if (type === "time") return (number) => show(pattern, number);

  const dates = new Map<number, Cell>();
  return (number) => {
    const serial = number + (from1904 ? DAYS_TO_1904 : 0);
    if (serial < 0 || serial > LAST_DAY) return plain(number);
    if (dates.size > CACHED_DATES) dates.clear();
    const cell = dates.get(serial) ?? { kind: "date", value: isoOf(serial), shown: show(pattern, serial) };
    dates.set(serial, cell);
    return cell;
  };
}

function plain(number: number): Cell {
  const value = decimalOf(number);
  return { kind: "number", value, shown: value };
}

function isoOf(serial: number): string {
  const fields = dateFromSerial(serial).map(twoDigits);
  return fields.slice(0, 3).join("-") + (Number.isInteger(serial) ? "" : `T${fields.slice(3).join(":")}`);
}

/** The column of a reference such as "AB12", counted from 0. */
export function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + reference.charCodeAt(at) - 64;
  return column - 1;
}

const SUM_OF_COLUMN =
  /^(?:of:)?=?\+?(?:(?:SUM|AVERAGE|MEDIAN|MIN|MAX)\(|SUBTOTAL\(\d+[,;])\[?\.?\$?([A-Z]+)\$?\d+:\.?\$?\1\$?\d+\]?\)$/;

/** Marks a cell whose formula sums up a stretch of its own column. */
export function withFormula(cell: Cell, formula: string | undefined, column: number): Cell {
  const letters = formula && SUM_OF_COLUMN.exec(formula)?.[1];
  if (!letters || typeof cell === "string" || columnOf(letters) !== column) return cell;
  return cell.kind === "unsaved" ? { ...cell, sums: true } : { ...cell, shown: cell.shown, sums: true };
}
