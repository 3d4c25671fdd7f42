import Big from "big.js";
import type { Column } from "./column.ts";
import type { Answer, Question } from "./question.ts";
import type { Row, Value } from "./sheet.ts";

interface Tally {
  add(row: Row, values: (Value | undefined)[]): void;
  answer(): Answer;
}

/** Works an operation out over the rows that it is given. Sums are decimal, so 0.1 and 0.2 make 0.3. */
export function tallyOf(op: Question["op"], column?: Column): Tally {
  let rows = 0;
  if (op === "count" || !column) {
    return {
      add: ({ cells }) => void (rows += Number(!column || Boolean(cells[column.index]))),
      answer: () => ({ value: rows, rows }),
    };
  }

  const adds = op === "sum" || op === "average";
  let kind: Value["kind"] | undefined = adds ? "number" : undefined;
  let sum = new Big(0);
  let extreme: number | string | null = null;
  return {
    add(row, values) {
      const value = values[column.index];
      kind ??= value?.kind;
      if (!value || value.kind !== kind) {
        column.passOver(row, `a ${kind ?? "number or a date"}`);
        return;
      }
      column.requireWhole(row);
      const reading = column.resolve(row, value, String);
      rows++;
      if (adds) sum = sum.plus(reading);
      else {
        const next = kind === "number" ? Number(reading) : reading;
        if (extreme === null || (op === "min" ? next < extreme : next > extreme)) extreme = next;
      }
    },
    answer() {
      if (op === "sum") return { value: sum.toNumber(), rows };
      return { value: op === "average" && rows > 0 ? sum.div(rows).toNumber() : extreme, rows };
    },
  };
}
