import type { Input } from "../analyzer.ts";
import { requireWithin } from "../limits.ts";

/** English notation has a decimal point and the month first. Continental has a decimal comma and the day first. */
export type Notation = "english" | "continental";

export interface Value {
  kind: "number" | "date";
  /** A plain decimal, or an ISO date with its time if it has one. */
  value: string;
  /** The only notation that it could have been written in. */
  proves?: Notation;
  /** Set when the notations disagree. `value` is then the English reading. */
  continental?: string;
}

/** A cell whose value the file holds apart from how it is shown, so that there is nothing to interpret. */
export interface Stored extends Value {
  shown: string;
  /** Its formula adds up other cells of its own column. */
  sums?: boolean;
}

/** A formula that was saved without its result, as libraries that calculate nothing write it. */
interface Unsaved {
  kind: "unsaved";
  shown: "";
  sums?: boolean;
}

export type Cell = string | Stored | Unsaved;

export const UNSAVED: Unsaved = { kind: "unsaved", shown: "" };

export const isUnsaved = (cell?: Cell): cell is Unsaved => typeof cell === "object" && cell.kind === "unsaved";

export interface Row {
  /** Counted from 1 with the empty ones, as a spreadsheet program shows it. */
  number: number;
  cells: Cell[];
}

export interface Sheet {
  /** Empty for a file that is one table. */
  name: string;
  /** For a format that names its columns, so that no row is a header. */
  columns?: string[];
  /** What stood between the cells, if they came from delimited text. */
  separator?: string;
}

/** Rows travel in batches, since awaiting each of a million costs more than parsing it. */
export interface Batch {
  sheet: Sheet;
  rows: Row[];
  /** Comments and text boxes, which are part of the text but of no row. */
  notes?: string[];
}

/** Reads a file's sheets in order, without their empty rows. It may leave out the sheets that are not `wanted`. */
export type SheetReader = (input: Input, wanted?: (name: string) => boolean) => AsyncIterable<Batch>;

export const shown = (cell: Cell = ""): string => (typeof cell === "string" ? cell : cell.shown);

/** Adds a row without its trailing empty cells, unless nothing is left of it. */
export function addRow(rows: Row[], number: number, cells: Cell[]): void {
  while (cells.at(-1) === "") cells.pop();
  requireWithin("columns", cells.length);
  if (cells.length > 0) rows.push({ number, cells });
}

/** What names and words are compared by: not their case, spacing or Unicode form. */
export const folded = (text: string): string => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
