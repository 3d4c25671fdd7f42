import JSON5 from "json5";
import { requireWithin } from "../limits.ts";
import { addRow, type Batch, type Cell, type Row } from "../tables/sheet.ts";

const BATCH_ROWS = 1000;
const ESCAPES = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;

/** The source with its escapes as the letters that they mean. Nothing is parsed, so a syntax error costs nothing. */
export const jsonText = (source: string): string =>
  source.replace(ESCAPES, (escape) => JSON.parse(`"${escape}"`) as string).toWellFormed();

type Fields = Record<string, unknown>;

const isRecord = (value: unknown): value is Fields => value instanceof Object && !Array.isArray(value);

/** Programs often write JSON Lines under the name .json. */
const LINES = /^\s*\{.*\}[ \t]*[\r\n]\s*\{/;

/** JSON5 takes the NaN that Python writes and the comments of settings files, but is many times slower. */
function parse(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    try {
      return JSON5.parse(text);
    } catch (cause) {
      throw new Error(`${what} is not valid JSON: ${(cause as Error).message.replace("JSON5: ", "")}.`, { cause });
    }
  }
}

/** Each list of records is a sheet: the file itself, its lines, or a list under a key, which names the sheet. */
export function* jsonSheets(source: string, namedAsLines: boolean): Generator<Batch> {
  const isLines = namedAsLines ? !/^\s*\[\s*\{/.test(source) : LINES.test(source);
  if (isLines) yield* sheetOf("", () => linesOf(source));
  else for (const [name, list] of listsIn(parse(source, "The file"), [])) yield* sheetOf(name, () => list.entries());
}

function* listsIn(value: unknown, path: string[]): Generator<[string, unknown[]]> {
  requireWithin("levels of nesting", path.length);
  if (Array.isArray(value) && value.some(isRecord)) yield [path.join("."), value];
  if (isRecord(value)) for (const [key, inner] of Object.entries(value)) yield* listsIn(inner, [...path, key]);
}

function* linesOf(source: string): Generator<[number, unknown]> {
  let index = 0;
  for (const [, line = ""] of source.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    if (line.trim()) yield [index, parse(line, `Line ${index + 1}`)];
    index++;
  }
}

/** Goes over the records twice, since the last may have a field that no other has. */
function* sheetOf(name: string, records: () => Iterable<[number, unknown]>): Generator<Batch> {
  const columns = new Map<string, number>();
  for (const [, record] of records()) {
    eachField(record, (key) => columns.has(key) || requireWithin("columns", columns.set(key, columns.size).size));
  }
  const sheet = { name, columns: [...columns.keys()] };
  const rows: Row[] = [];
  for (const [index, record] of records()) {
    const cells = Array<Cell>(columns.size).fill("");
    eachField(record, (key, value) => (cells[columns.get(key) ?? 0] = cellOf(value)));
    addRow(rows, index + 1, cells);
    if (rows.length === BATCH_ROWS) yield { sheet, rows: rows.splice(0) };
  }
  yield { sheet, rows };
}

/** The fields of a record inside a record are named with a dot, as in "address.city". */
function eachField(record: unknown, visit: (key: string, value: unknown) => unknown, prefix = "", depth = 0): void {
  requireWithin("levels of nesting", depth);
  if (!isRecord(record)) return;
  for (const [key, value] of Object.entries(record)) {
    if (isRecord(value)) eachField(value, visit, `${prefix}${key}.`, depth + 1);
    else visit(prefix + key, value);
  }
}

const LONGEST_LIST = 200;

function cellOf(value: unknown): Cell {
  if (typeof value === "string") return value.trim();
  if (typeof value === "number" && Number.isFinite(value))
    return { kind: "number", value: String(value), shown: String(value) };
  return value === null || typeof value === "number" ? "" : JSON.stringify(value).slice(0, LONGEST_LIST);
}
