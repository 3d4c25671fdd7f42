import { headerOf } from "./header.ts";
import { type Batch, type Notation, type Row, type Sheet, shown, type Value } from "./sheet.ts";
import { Evidence, hasDoubtfulComma, valueOf } from "./values.ts";

/** A sheet, seen as a header and the rows below it. */
export interface Table {
  sheet: Sheet;
  /** The header's cells, of which some may be empty. */
  header: string[];
  /** The first rows below the header, which show how the table is laid out. */
  opening: Row[];
  /** The notation of a value whose own column proves none, if the rest of the table does. */
  usualNotation: (value: Value) => Notation | undefined;
}

/** Enough rows to find the header, and to see how the table writes its values. */
const OPENING_ROWS = 200;

/** Gives each sheet's rows below its header. Every batch of one sheet comes with the same table. */
export async function* tablesIn(batches: AsyncIterable<Batch>): AsyncGenerator<{ table: Table; rows: Row[] }> {
  let table: Table | undefined;
  let opening: Batch | undefined;
  for await (const { sheet, rows } of batches) {
    if (rows.length === 0) continue;
    if (sheet === table?.sheet) {
      yield { table, rows };
      continue;
    }
    if (opening && opening.sheet !== sheet) yield tableFrom(opening);
    opening = { sheet, rows: opening?.sheet === sheet ? opening.rows.concat(rows) : rows };
    if (opening.rows.length < OPENING_ROWS) continue;
    const first = tableFrom(opening);
    [table, opening] = [first.table, undefined];
    yield first;
  }
  if (opening) yield tableFrom(opening);
}

function tableFrom({ sheet, rows: all }: Batch): { table: Table; rows: Row[] } {
  const { cells, body } = sheet.columns ? { cells: sheet.columns, body: 0 } : headerOf(all);
  const rows = all.slice(body);
  const evidence = new Evidence();
  const opening = rows.slice(0, OPENING_ROWS);
  for (const row of opening) for (const cell of row.cells) evidence.learn(valueOf(cell));

  // Where the comma is the decimal mark, programs put semicolons between cells. A 1.1 there may be an item's number.
  function usualNotation(value: Value) {
    const notation = evidence.notation(
      value.kind,
      sheet.separator === "," && hasDoubtfulComma(value) ? "english" : undefined,
    );
    return sheet.separator === ";" && value.kind === "number" && notation === "english" ? undefined : notation;
  }
  const header = cells.map((cell) => shown(cell).replace(/\s+/g, " "));
  return { table: { sheet, header, opening, usualNotation }, rows };
}

/** A name for each of the first `count` columns. One with no header goes by its number, and a repeat is numbered. */
export function columnNames({ header }: Table, count = header.length): string[] {
  const uses = new Map<string, number>();
  return Array.from({ length: count }, (_, index) => {
    const name = header[index] || `Column ${index + 1}`;
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return use > 1 ? `${name} (${use})` : name;
  });
}
