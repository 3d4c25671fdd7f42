// Everything that a command prints passes through here, so that no name, snippet or answer can act on the terminal.
import { styleText } from "node:util";

type Style = Parameters<typeof styleText>[0];
type Stream = NodeJS.WriteStream;

/** Styles stay apart from their text until it is printed, so the only escape sequences printed are ours. */
export type Piece = string | { style: Style; text: string };
export type Line = Piece | Piece[];

const styled = (style: Style) => (text: string) => ({ style, text });
export const bold = styled("bold");
export const dim = styled("dim");
export const good = styled("green");
export const odd = styled("yellow");
export const bad = styled("red");

const hasColours = (stream: Stream) => styleText("bold", "", { stream }) !== "";

/** A search's match. */
export const marked = (text: string): Piece =>
  hasColours(process.stdout) ? { style: ["bold", "yellow"], text } : `«${text}»`;

const inert = (text: string) =>
  text
    .replace(/\p{Bidi_Control}/gu, "")
    .replace(/[\n\v\f\r\u0085\u2028\u2029]/g, " ")
    .replace(/[^\P{Cc}\t]/gu, "\ufffd");

export const render = (line: Line, stream: Stream) =>
  [line]
    .flat()
    .map((piece) => (typeof piece === "string" ? inert(piece) : styleText(piece.style, inert(piece.text), { stream })))
    .join("");

/** Text whose line breaks are to be kept. */
export const linesOf = (text: string, indent = "") => text.split(/\r\n?|\n/).map((line) => indent + line);

/** JSON.stringify escapes only the controls below a space. Escaping the rest changes no value. */
export const asJson = (value: unknown) =>
  JSON.stringify(value, null, 2).replace(
    /[\x7f-\x9f\u2028\u2029\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

const CLEAR_LINE = "\r\x1b[K";
let lastLine = "";

function write(stream: Stream, text: string): void {
  if (lastLine) process.stderr.write(CLEAR_LINE);
  stream.write(text);
  if (lastLine) process.stderr.write(lastLine);
}

const writeLines = (stream: Stream, lines: Line[]) =>
  write(stream, lines.map((line) => `${render(line, stream)}\n`).join(""));

export const print = (lines: Line[]) => writeLines(process.stdout, lines);
export const printJson = (value: unknown) => write(process.stdout, `${asJson(value)}\n`);
export const warn = (...lines: Line[]) => writeLines(process.stderr, lines);

/** Keeps a line below whatever else is printed, on a terminal only. No text takes it away. */
export function showBelow(text = ""): void {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === "dumb" || (!text && !lastLine)) return;
  lastLine = inert(text).slice(0, (stderr.columns || 80) - 1);
  stderr.write(CLEAR_LINE + lastLine);
}

/** Resolves once all that was written has left, and says whether anyone still reads it. */
export const flushed = (stream: Stream) => new Promise<boolean>((done) => stream.write("", (error) => done(!error)));

/** Lines whose columns are as wide as their widest cell. */
export function table(rows: Piece[][], indent = ""): Line[] {
  const width = (cell: Piece = "") => (typeof cell === "string" ? cell : cell.text).length;
  const widths = (rows[0] ?? []).map((_, column) => rows.reduce((most, row) => Math.max(most, width(row[column])), 0));
  const gap = (cell: Piece, column: number) => " ".repeat((widths[column] ?? 0) - width(cell) + 2);
  return rows.map((row) => [indent, ...row.flatMap((cell, column) => [cell, gap(cell, column)]).slice(0, -1)]);
}
