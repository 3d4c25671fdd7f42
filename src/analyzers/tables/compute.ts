import type { Input } from "../analyzer.ts";
import { Column } from "./column.ts";
import { allOf, asksForTotal, conditionOn } from "./conditions.ts";
import type { Answer, Question } from "./question.ts";
import { folded, type Row, type SheetReader } from "./sheet.ts";
import { columnNames, type Table, tablesIn } from "./table.ts";
import { tallyOf } from "./tally.ts";
import { totalsOf } from "./totals.ts";
import { valueOf } from "./values.ts";

const key = (name: string) => folded(name).replace(/[\s_]/g, "");
const listed = (names: string[]) => names.map((name) => `"${name}"`).join(", ");

/** Answers a question over every row of the one sheet that has the columns it names. */
export async function compute(read: SheetReader, input: Input, question: Question): Promise<Answer> {
  const names = [question.column || [], Object.keys(question.where ?? {})].flat();
  const sheets = new Set<string>();
  function wanted(name: string): boolean {
    sheets.add(name);
    // A file that is one table has no name for it, so any name will do.
    return !question.sheet || !name || key(name) === key(question.sheet);
  }
  const seen = new Set<Table>();
  let found: Computation | undefined;

  for await (const { table, rows } of tablesIn(read(input, wanted))) {
    const { name } = table.sheet;
    if (!wanted(name)) continue;
    if (!seen.has(table) && names.every((name) => indexOf(table, name) >= 0)) {
      if (found)
        throw new Error(
          `More than one sheet fits, such as ${listed([found.table.sheet.name, name])}. Name a \`sheet\`.`,
        );
      found = computation(table, question);
    }
    seen.add(table);
    if (found?.table === table) found.add(rows);
  }
  if (!found) throw new Error(whyNot([...seen], [...sheets], names, question));
  if (!found.columns.some(({ changedItsMind }) => changedItsMind)) return found.answer();

  // A late row showed how earlier ones are to be read.
  const { name } = found.table.sheet;
  const again = computation(found.table, question, found.columns);
  for await (const { table, rows } of tablesIn(read(input, (other) => other === name))) {
    if (table.sheet.name === name) again.add(rows);
  }
  return again.answer();
}

function indexOf(table: Table, name: string): number {
  const numbered = Number(/^column(\d{1,5})$/.exec(key(name))?.[1] ?? 0);
  const names = columnNames(table, Math.max(table.header.length, numbered));
  return names.includes(name) ? names.indexOf(name) : names.map(key).indexOf(key(name));
}

function whyNot(tables: Table[], sheets: string[], names: string[], { sheet }: Question): string {
  if (tables.length === 0) {
    const unknown = sheet && sheets.length > 0 && !sheets.map(key).includes(key(sheet));
    return unknown
      ? `There is no sheet "${sheet}". The sheets are ${listed(sheets)}.`
      : "There is no table to work on.";
  }
  const missing = names.filter((name) => tables.every((table) => indexOf(table, name) < 0));
  const columns = tables.map((table) => {
    const where = table.sheet.name ? ` of "${table.sheet.name}"` : "";
    return `The columns${where} are ${listed(columnNames(table)) || 'unnamed: ask for "Column 1", "Column 2" and so on'}.`;
  });
  const problem =
    missing.length > 0 ? `There is no column ${listed(missing)}.` : `No sheet has all of ${listed(names)}.`;
  return [problem, ...columns].join(" ");
}

type Computation = ReturnType<typeof computation>;

/** `columns` are those of an earlier pass, with what it learned. */
function computation(table: Table, question: Question, columns: Column[] = []) {
  function columnNamed(name: string): Column {
    const index = indexOf(table, name);
    const column =
      columns.find((known) => known.index === index) ?? new Column(table, index, table.header[index] || name, question);
    if (!columns.includes(column)) columns.push(column);
    return column;
  }

  const where = Object.entries(question.where ?? {});
  const matches = allOf(where.map(([name, asked]) => conditionOn(columnNamed(name), asked)));
  const target = question.column ? columnNamed(question.column) : undefined;
  const tally = tallyOf(question.op, target);
  const judged = (target ?? columns[0])?.index;
  const totalsIn = where.some(([, asked]) => asksForTotal(asked)) ? undefined : totalsOf(table);
  let fault: Error | undefined;
  let onlyWords: boolean | undefined;

  function add(rows: Row[]): void {
    const values = rows.map(({ cells }) => cells.map(valueOf));
    for (const column of columns) for (const row of values) column.learn(row[column.index]);
    if (fault) return;
    try {
      rows.forEach((row, index) => {
        const cells = values[index] ?? [];
        if (target && onlyWords !== false && row.cells[target.index]) onlyWords = !cells[target.index];
        if (totalsIn?.(row, cells)(judged) || !matches(row, cells)) return;
        target?.requireSaved(row);
        tally.add(row, cells);
      });
    } catch (error) {
      // The rest is still read, since it may settle the value.
      fault = error as Error;
    }
  }

  function answer(): Answer {
    if (fault) throw fault;
    if (target && onlyWords && question.op !== "count")
      throw new Error(`The column "${target.name}" holds no numbers.`);
    return tally.answer();
  }

  return { table, columns, add, answer };
}
