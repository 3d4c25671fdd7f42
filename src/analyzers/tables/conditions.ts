import Big from "big.js";
import type { Column } from "./column.ts";
import { readCompactDate } from "./dates.ts";
import type { Comparisons, Operand, Question } from "./question.ts";
import { folded, type Row, shown, type Value } from "./sheet.ts";
import { subjectOf } from "./totals.ts";
import { valueOf } from "./values.ts";

type Condition = (row: Row, values: (Value | undefined)[]) => boolean;
type Asked = NonNullable<Question["where"]>[string];

const SIGNS = { ">=": "gte", "<=": "lte", "!=": "ne", "<>": "ne", ">": "gt", "<": "lt" };
const YEAR = /^\d{4}$/;
const ORDERS = { gt: [1], gte: [0, 1], lt: [-1], lte: [-1, 0] };

/** A bare value asks for equality, and ">100" is short for `{gt: 100}`. */
function comparisonsIn(asked: Asked): Comparisons {
  if (typeof asked === "object") return Array.isArray(asked) ? { eq: asked } : asked;
  const [sign, name] = Object.entries(SIGNS).find(([sign]) => String(asked).startsWith(sign)) ?? [];
  const operand = String(asked).slice(sign?.length).trim();
  return name && (name === "ne" || valueOf(operand)) ? { [name]: operand } : { eq: asked };
}

/** Whether it asks for totals by their label, as in `{"Sex": "Total"}`. */
export const asksForTotal = (asked: Asked): boolean =>
  [comparisonsIn(asked).eq].flat().some((operand) => subjectOf(String(operand)) !== undefined);

export function conditionOn(column: Column, asked: Asked): Condition {
  const { eq, ne, contains, ...bounds } = comparisonsIn(asked);
  const equalsNone = (operands: Operand | Operand[]) =>
    allOf([operands].flat().map((operand) => not(equals(column, operand))));
  const tests = Object.entries(bounds).map(([name, bound]) =>
    within(column, ORDERS[name as keyof typeof bounds], bound),
  );
  if (eq !== undefined) tests.push(not(equalsNone(eq)));
  if (ne !== undefined) tests.push(equalsNone(ne));
  if (contains !== undefined) {
    const part = folded(String(contains));
    tests.push((row) => folded(shown(row.cells[column.index])).includes(part));
  }
  const meets = allOf(tests);
  return (row, values) => {
    column.requireSaved(row);
    return meets(row, values);
  };
}

const not =
  (condition: Condition): Condition =>
  (row, values) =>
    !condition(row, values);

/** A cell that cannot be read is reported only if its row meets the other conditions. */
export function allOf(conditions: Condition[]): Condition {
  return (row, values) => {
    let fault: Error | undefined;
    for (const condition of conditions) {
      try {
        if (!condition(row, values)) return false;
      } catch (error) {
        fault ??= error as Error;
      }
    }
    if (fault) throw fault;
    return true;
  };
}

function equals(column: Column, operand: Operand): Condition {
  const text = folded(String(operand));
  const { wanted, wantsDate, valueIn } = soughtIn(column, operand);
  const literal = typeof operand !== "number";
  return (row, values) => {
    const value = valueIn(row, values);
    if ((literal || !value) && folded(shown(row.cells[column.index])) === text) return true;
    const other = value && wanted[value.kind];
    if (value && other !== undefined) {
      return column.resolve(row, value, (reading) => compare(value.kind, reading, other) === 0);
    }
    if (wantsDate) column.passOver(row, "a date");
    return false;
  };
}

function within(column: Column, orders: number[], bound: Operand): Condition {
  const { wanted, wantsDate, valueIn } = soughtIn(column, bound);
  if (wanted.number === undefined && wanted.date === undefined) {
    throw new Error(
      `"${column.name}" cannot be compared with "${String(bound)}". Give a number, or a date as 2024-03-31.`,
    );
  }
  return (row, values) => {
    const value = valueIn(row, values);
    const other = value && wanted[value.kind];
    if (value && other !== undefined) {
      return column.resolve(row, value, (reading) => orders.includes(compare(value.kind, reading, other)));
    }
    column.passOver(row, wantsDate ? "a date" : "a number");
    return false;
  };
}

/** An operand's readings, and how to read a column's cells to compare them with it. */
function soughtIn(column: Column, operand: Operand) {
  const wanted = readingsOf(operand);
  const wantsDate = wanted.date !== undefined && (wanted.number === undefined || column.holdsDates());
  function valueIn(row: Row, values: (Value | undefined)[]): Value | undefined {
    const value = values[column.index];
    if (!wantsDate || value?.kind === "date") return value;
    const text = value?.value ?? shown(row.cells[column.index]);
    return readCompactDate(text) ?? (YEAR.test(text) ? value : undefined);
  }
  return { wanted, wantsDate, valueIn };
}

/** A question's numbers have a decimal point, as in JSON. A year is both a number and a date, and so is 20240305. */
function readingsOf(operand: Operand): Partial<Record<Value["kind"], string>> {
  const text = String(operand).trim();
  const value = valueOf(text);
  if (!value || (value.kind === "date" && value.continental)) return {};
  return { date: YEAR.test(text) ? text : readCompactDate(text)?.value, [value.kind]: value.value };
}

/** A date is compared as finely as the question gives it, so that all of March equals 2024-03. */
function compare(kind: Value["kind"], reading: string, other: string): number {
  if (kind === "number") return Math.sign(Number(reading) - Number(other)) || new Big(reading).cmp(other);
  const cut = (reading + "0000-01-01T00:00:00".slice(reading.length)).slice(0, other.length);
  return cut === other ? 0 : cut < other ? -1 : 1;
}
