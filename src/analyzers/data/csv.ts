import Papa from "papaparse";
import { requireWithin } from "../limits.ts";
import { addRow, type Batch, type Row } from "../tables/sheet.ts";
import { separatorOf } from "./separator.ts";

/** Excel's way for a file to name its separator. */
const DECLARATION = /^"?sep=(.)"?[,;\t]*\n/i;
/** How exports keep Excel from dropping leading zeros. */
const KEPT_AS_TEXT = /^="(.*)"$/;

export async function* csvSheets(chunks: AsyncIterable<string>): AsyncGenerator<Batch> {
  let sheet: { name: string; separator: string } | undefined;
  let count = 0;
  let rest = "";
  for await (const { lines, last } of wholeLines(chunks)) {
    let text = rest + lines;
    if (!sheet) {
      const [declaration = "", declared] = DECLARATION.exec(text) ?? [];
      text = text.slice(declaration.length);
      sheet = { name: "", separator: declared ?? separatorOf(unpadded(text, "[,;|]")) };
    }
    const parsed = parse(text, sheet.separator, last);
    requireWithin("characters in a row", (rest = parsed.rest).length);
    const rows: Row[] = [];
    for (const cells of parsed.records) addRow(rows, ++count, cells.map(tidied));
    yield { sheet, rows };
  }
}

function tidied(cell: string): string {
  return cell.startsWith("=") ? cell.replace(KEPT_AS_TEXT, "$1") : cell.trim();
}

/** Cuts text at line ends and makes each of them "\n", since files that were joined or edited have a mixture. */
async function* wholeLines(chunks: AsyncIterable<string>) {
  const even = (text: string) => text.replace(/\r+\n?/g, "\n");
  let rest = "";
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf("\n") + 1 || chunk.slice(0, -2).lastIndexOf("\r") + 1;
    if (end > 0) yield { lines: even(rest + chunk.slice(0, end)), last: false };
    rest = end > 0 ? chunk.slice(end) : rest + chunk;
    requireWithin("characters in a row", rest.length);
  }
  // DOS programs end a file with Ctrl-Z.
  yield { lines: `${even(rest).replace("\x1a", "")}\n`, last: true };
}

/** People type a space after the separator, and Papa Parse takes a quote after a space for part of the cell. */
const unpadded = (text: string, separator: string) =>
  text.includes(' "') ? text.replace(new RegExp(`(?<=${separator}) +(?="(?![",;|\\t\\n]))`, "g"), "") : text;

/** Gives the whole records of some lines, and the start of one whose quoted cell goes on in the lines to come. */
function parse(lines: string, delimiter: string, last: boolean): { records: string[][]; rest: string } {
  const run = (text: string, options?: Papa.ParseConfig) =>
    new Papa.Parser({ delimiter, newline: "\n", ...options }).parse(text, 0, true) as Papa.ParseResult<string[]>;
  const text = unpadded(lines, `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const runs: string[][][] = [];
  let [start, reach] = [0, text.length];
  for (;;) {
    const piece = text.slice(start, text.indexOf("\n", start + reach) + 1 || undefined);
    const atEnd = start + piece.length === text.length;
    const { data, errors, meta } = run(piece);
    const broken = errors[0]?.row ?? (last && atEnd && meta.cursor < piece.length ? data.length : undefined);
    if (broken === undefined) {
      runs.push(data);
      [start, reach] = [start + meta.cursor, piece.length * 2];
      if (atEnd) return { records: runs.flat(), rest: text.slice(start) };
      continue;
    }
    // A stray quote would swallow the rows below it, so its line is read as if quotes meant nothing. Reading then
    // goes on from a single line, or a file full of them would take quadratic time.
    const from = broken > 0 ? run(piece, { preview: broken }).meta.cursor : 0;
    const to = piece.indexOf("\n", from) + 1;
    runs.push(data.slice(0, broken), run(piece.slice(from, to), { fastMode: true }).data);
    [start, reach] = [start + to, 0];
  }
}
