// Word's format until 2007, as [MS-DOC] describes it. word-extractor drops letter-spaced text as if it were a tracked
// deletion, writes "undefined" for an optional hyphen, and copies the whole text once for each table row.
import CFB from "cfb";
import iconv from "iconv-lite";
import { decode } from "../decoding.ts";
import { DROPPED, marksOf, ROW_END } from "./word-formatting.ts";
import { type Block, type Story, tidyLines } from "./stories.ts";

const FLAGS = { at: 0x0a, fastSaved: 0x0004, encrypted: 0x0100, secondTable: 0x0200 };
const FIRST_VERSION_WITH_UNICODE = 0xc0;
const PIECE_TABLE_AT = 0x1a2;
const ONE_BYTE_PIECE = 0x40000000;
const CELL_END = 7;
/** The control characters that show: the ends of cells, lines, pages, paragraphs and columns, and a fixed hyphen. */
const CONTROLS: Record<string, string> = {
  "\x07": "\t",
  "\v": "\n",
  "\f": "\n",
  "\r": "\n",
  "\x0e": "\n",
  "\x1e": "-",
};

/** The stories follow one another in the text. The header gives the length of each, at these offsets. */
const STORIES: [number, Story][] = [
  [0x4c, "Body"],
  [0x50, "Footnotes"],
  [0x54, "Headers and footers"],
  [0x5c, "Comments"],
  [0x60, "Endnotes"],
  [0x64, "Text boxes"],
  [0x68, "Headers and footers"],
];

/** The text is stored in pieces, in any order, each with one or two bytes to a character. */
function* piecesOf(word: Buffer, table: Buffer) {
  let at = word.readUInt32LE(PIECE_TABLE_AT);
  while (table[at] === 1) at += 3 + table.readUInt16LE(at + 1);
  const count = (table.readUInt32LE(at + 1) - 4) / 12;
  const [positions, places] = [at + 5, at + 5 + 4 * (count + 1)];
  for (let index = 0; index < count; index++) {
    const length = table.readUInt32LE(positions + 4 * index + 4) - table.readUInt32LE(positions + 4 * index);
    const place = table.readUInt32LE(places + 8 * index + 2);
    yield place & ONE_BYTE_PIECE
      ? { start: (place - ONE_BYTE_PIECE) >>> 1, length, width: 1 }
      : { start: place, length, width: 2 };
  }
}

/** Every character keeps its position, since the stories are found by position. */
function charactersOf(word: Buffer, table: Buffer): string {
  const marks = marksOf(word, table);
  const pieces = [];
  let total = 0;
  for (const { start, length, width } of piecesOf(word, table)) {
    const bytes = word.subarray(start, start + length * width);
    if (bytes.length !== length * width || (total += length) > word.length) throw new RangeError("Text is missing.");
    const wide = width === 2 ? Buffer.from(bytes) : Buffer.from(iconv.decode(bytes, "cp1252"), "utf16le");
    for (let index = 0; index < length; index++) {
      const mark = marks[start + index * width] ?? 0;
      if (mark === ROW_END && wide.readUInt16LE(2 * index) === CELL_END) wide.write("\r", 2 * index, "utf16le");
      else if (mark > 0 && mark !== ROW_END) wide.writeUInt16LE(mark === DROPPED ? 0 : mark, 2 * index);
    }
    pieces.push(wide.toString("utf16le"));
  }
  return pieces.join("");
}

/** A field is \x13, its instructions, \x14, what it shows, and \x15. Either half may hold other fields. */
function shownText(characters: string): string {
  const instructing: boolean[] = [];
  let hidden = 0;
  // eslint-disable-next-line no-control-regex
  const shown = characters.split(/([\x13-\x15])/).filter((piece) => {
    if (piece === "\x14" || piece === "\x15") hidden -= Number(instructing.pop() ?? 0);
    if (piece === "\x13" || piece === "\x14") instructing.push(piece === "\x13");
    if (piece === "\x13") hidden++;
    return hidden === 0;
  });
  return tidyLines(shown.join("").replace(/\p{Cc}/gu, (control) => CONTROLS[control] ?? control));
}

/** Word 6 and 95 keep all their text in one stretch, unless they were told to save fast. */
function oldBlocks(word: Buffer): Block[] {
  if (word.readUInt16LE(FLAGS.at) & FLAGS.fastSaved) {
    throw new Error("The document was fast-saved by Word 95 or older. Save it again in a newer format.");
  }
  return [{ story: "Body", text: shownText(decode(word.subarray(word.readUInt32LE(0x18), word.readUInt32LE(0x1c)))) }];
}

function blocksOf(streamOf: (name: string) => Buffer | undefined): Block[] {
  // A password turns a .docx or a .pptx into a compound file too.
  if (streamOf("EncryptedPackage")) throw new Error("The file needs a password to open.");
  if (streamOf("\tDRMContent")) throw new Error("The document is locked by rights management.");
  const word = streamOf("WordDocument");
  if (!word) throw new Error("The file is an Office file, but not a Word document.");
  const flags = word.readUInt16LE(FLAGS.at);
  if (flags & FLAGS.encrypted) throw new Error("The file needs a password to open.");
  if (word.readUInt16LE(2) < FIRST_VERSION_WITH_UNICODE) return oldBlocks(word);

  const characters = charactersOf(word, streamOf(flags & FLAGS.secondTable ? "1Table" : "0Table") ?? Buffer.alloc(0));
  let end = 0;
  return STORIES.map(([at, story]) => ({
    story,
    text: shownText(characters.slice(end, (end += word.readUInt32LE(at)))),
  }));
}

function damaged(cause: unknown): never {
  throw new Error("The document is damaged or cut short.", { cause });
}

function open(bytes: Buffer) {
  try {
    return CFB.parse(bytes);
  } catch (error) {
    return damaged(error);
  }
}

export function readWordBinary(bytes: Buffer): Block[] {
  const file = open(bytes);
  try {
    return blocksOf((name) => {
      // From the root, because an embedded document has streams of the same names.
      const content = CFB.find(file, `/${name}`)?.content;
      return content && Buffer.from(content);
    });
  } catch (error) {
    if (error instanceof RangeError) damaged(error);
    throw error;
  }
}
