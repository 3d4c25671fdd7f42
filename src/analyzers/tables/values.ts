import { readDate } from "./dates.ts";
import { readNumber } from "./numbers.ts";
import type { Cell, Notation, Value } from "./sheet.ts";

/** Longer than any number or date. */
const LONGEST = 64;

export function valueOf(cell: Cell = ""): Value | undefined {
  if (typeof cell !== "string") return cell.kind === "unsaved" ? undefined : cell;
  if (cell.length > LONGEST || !/[\d０-９]/.test(cell)) return undefined;
  const text = /[！-～]/.test(cell) ? cell.normalize("NFKC") : cell;
  return readNumber(text) ?? readDate(text);
}

/** What each kind of value is taken to be written in. */
export type Notations = Partial<Record<Value["kind"], Notation>>;

/** Collects what values such as 12,50 or 31/01/2024 prove about the ones beside them. */
export class Evidence {
  #seen: Partial<Record<Value["kind"], Notation | "both">> = {};

  /** Says whether the value told it something new. */
  learn(value?: Value): boolean {
    if (!value?.proves) return false;
    const seen = this.#seen[value.kind];
    if (seen === value.proves || seen === "both") return false;
    this.#seen[value.kind] = seen ? "both" : value.proves;
    return true;
  }

  /** The one notation that the values prove, or `otherwise` when they prove nothing. */
  notation(kind: Value["kind"], otherwise?: Notation): Notation | undefined {
    const seen = this.#seen[kind] ?? otherwise;
    return seen === "both" ? undefined : seen;
  }
}

export const readingIn = ({ value, continental }: Value, notation: Notation): string =>
  notation === "continental" ? (continental ?? value) : value;

/** Of a number's two readings, the whole one comes of taking its mark for a thousands separator. */
export const hasDoubtfulComma = ({ kind, value, continental }: Value): boolean =>
  kind === "number" && continental !== undefined && !value.includes(".");
