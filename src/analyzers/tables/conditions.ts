import Big from "big.js";
import type { Column } from "./column.ts";
import type { Comparisons, Operand, Question } from "./question.ts";
import { folded, type Row, shown, type Value } from "./sheet.ts";
import { subjectOf } from "./totals.ts";
import { valueOf } from "./values.ts";

export type Condition = (row: Row, values: (Value | undefined)[]) => boolean;
type Asked = NonNullable<Question["where"]>[string];

const SIGNS = { ">=": "gte", "<=": "lte", "!=": "ne", "<>": "ne", ">": "gt", "<": "lt" };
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
  const equalsAny = (operands: Operand | Operand[]): Condition => {
    const tests = [operands].flat().map((operand) => equals(column, operand));
    return (row, values) => tests.some((test) => test(row, values));
  };
  const tests = Object.entries(bounds).map(([name, bound]) =>
    within(column, ORDERS[name as keyof typeof bounds], bound),
  );
  if (eq !== undefined) tests.push(equalsAny(eq));
  if (ne !== undefined) {
    const excluded = equalsAny(ne);
    tests.push((row, values) => !excluded(row, values));
  }
  if (contains !== undefined) {
    const part = folded(String(contains));
    tests.push((row) => folded(shown(row.cells[column.index])).includes(part));
  }
  return allOf(tests);
}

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
  const wanted = readingsOf(operand);
  const literal = typeof operand !== "number";
  return (row, values) => {
    const value = values[column.index];
    const same = (literal || !value) && folded(shown(row.cells[column.index])) === text;
    const other = value && wanted[value.kind];
    if (same || !value || other === undefined) return same;
    return column.resolve(row, value, (reading) => compare(value.kind, reading, other) === 0);
  };
}

function within(column: Column, orders: number[], bound: Operand): Condition {
  const wanted = readingsOf(bound);
  if (wanted.number === undefined && wanted.date === undefined) {
    throw new Error(
      `"${column.name}" cannot be compared with "${String(bound)}". Give a number, or a date as 2024-03-31.`,
    );
  }
  return (row, values) => {
    const value = values[column.index];
    const other = value && wanted[value.kind];
    if (value && other !== undefined) {
      return column.resolve(row, value, (reading) => orders.includes(compare(value.kind, reading, other)));
    }
    column.passOver(row, wanted.number === undefined ? "a date" : "a number");
    return false;
  };
}

/** A question's numbers have a decimal point, as in JSON. A year is both a number and a date. */
function readingsOf(operand: Operand): Partial<Record<Value["kind"], string>> {
  const value = valueOf(String(operand).trim());
  if (!value || (value.kind === "date" && value.continental)) return {};
  return { date: /^\d{4}$/.test(String(operand)) ? value.value : undefined, [value.kind]: value.value };
}

/** A date is compared as finely as the question gives it, so that all of March equals 2024-03. */
function compare(kind: Value["kind"], reading: string, other: string): number {
  if (kind === "number") return Math.sign(Number(reading) - Number(other)) || new Big(reading).cmp(other);
  const cut = (reading + "0000-01-01T00:00:00".slice(reading.length)).slice(0, other.length);
  return cut === other ? 0 : cut < other ? -1 : 1;
}
