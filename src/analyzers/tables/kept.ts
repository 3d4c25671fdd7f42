import { KEPT_ROWS, requireWithin } from "../limits.ts";
import { ColumnProfile, type ColumnShape } from "./shape.ts";
import { type Batch, type Row, shown } from "./sheet.ts";
import { columnNames, type Table, tablesIn } from "./table.ts";
import { totalsOf } from "./totals.ts";
import { valueOf } from "./values.ts";

/** The result of `tables` is one of these for each sheet that is not empty. */
export interface KeptTable {
  name: string;
  columns: string[];
  /** The first rows below the header, as they are shown. */
  rows: string[][];
  /** How many rows there are below the header, kept or not. */
  row_count: number;
  /** Worked out over every row that is not a total. */
  shape: { columns: ({ name: string } & ColumnShape)[]; examples: string[][] };
}

const EXAMPLES = 2;

export async function keptTables(batches: AsyncIterable<Batch>): Promise<KeptTable[]> {
  const kept: KeptTable[] = [];
  let keeper: ReturnType<typeof keeperOf> | undefined;
  for await (const { table, rows } of tablesIn(batches)) {
    if (keeper?.table !== table) {
      if (keeper) kept.push(keeper.finish());
      requireWithin("tables", kept.length + 1);
      keeper = keeperOf(table);
    }
    rows.forEach(keeper.add);
  }
  return keeper ? [...kept, keeper.finish()] : kept;
}

function keeperOf(table: Table) {
  const totalsIn = totalsOf(table);
  const profiles: (ColumnProfile | undefined)[] = table.header.map((name) =>
    name ? new ColumnProfile(table) : undefined,
  );
  const rows: Row[] = [];
  const examples: Row[] = [];
  let count = 0;

  function add(row: Row): void {
    if (++count <= KEPT_ROWS) rows.push(row);
    const values = row.cells.map(valueOf);
    const isTotal = totalsIn(row, values);
    if (!isTotal() && examples.length < EXAMPLES && row.cells.length * 2 > table.header.length) examples.push(row);
    row.cells.forEach((cell, column) => {
      if (cell === "") return;
      const profile = (profiles[column] ??= new ColumnProfile(table));
      if (!isTotal(column)) profile.add(cell, values[column]);
    });
  }

  /** A column with no header and no cells is a margin or a spacer, and is left out. */
  function finish(): KeptTable {
    const used = columnNames(table, profiles.length).flatMap((name, index) => {
      const profile = profiles[index];
      return profile ? { name, index, profile } : [];
    });
    const cellsOf = ({ cells }: Row) => used.map(({ index }) => shown(cells[index]));
    return {
      name: table.sheet.name,
      columns: used.map(({ name }) => name),
      rows: rows.map(cellsOf),
      row_count: count,
      shape: {
        columns: used.map(({ name, profile }) => ({ name, ...profile.shape() })),
        examples: examples.map(cellsOf),
      },
    };
  }

  return { table, add, finish };
}
