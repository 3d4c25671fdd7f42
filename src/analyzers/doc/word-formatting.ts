// In a binary Word document, only formatting tells a tracked deletion from text, and a row's end from a cell's.
import { symbolCharacter } from "./symbol-font.ts";

/** Any mark above these is the character to show instead. */
export const DROPPED = 1;
export const ROW_END = 2;

const PAGE = 512;
const CHARACTER_PAGES_AT = 0xfa;
const PARAGRAPH_PAGES_AT = 0x102;

const DELETED = 0x0800;
/** The character is a stand-in, "(", for the glyph that this names by its font and its code. */
const GLYPH = 0x6a09;
/** Word lists this font second in every document. */
const SYMBOL_FONT = 1;
/** The flag itself, and the two ways to say that a row has too many properties to keep here. */
const ENDS_ROW = [0x2417, 0x6646, 0x646b];
/** The size of a property's value, by the top three bits of its code. One size varies, and is then the first byte. */
const VALUE_SIZES = [1, 1, 2, 4, 2, 2, undefined, 3];

function* propertiesIn(list: Buffer): Generator<{ code: number; value: Buffer }> {
  for (let at = 0; at + 2 < list.length;) {
    const [code, value] = [list.readUInt16LE(at), list.subarray(at + 2)];
    yield { code, value };
    at += 2 + (VALUE_SIZES[code >> 13] ?? 1 + value.readUInt8(0));
  }
}

/** The stretches of the file that have formatting of their own, each with the rest of its page from there on. */
function* stretchesOf(word: Buffer, table: Buffer, indexAt: number, entrySize: number) {
  const index = table.subarray(word.readUInt32LE(indexAt)).subarray(0, word.readUInt32LE(indexAt + 4));
  const pages = Math.floor((index.length - 4) / 8);
  for (let number = 0; number < pages; number++) {
    const page = word.subarray(PAGE * (index.readUInt32LE(4 * (pages + 1 + number)) & 0x3fffff)).subarray(0, PAGE);
    const count = page[PAGE - 1] ?? 0;
    for (let stretch = 0; stretch < count; stretch++) {
      const offset = 2 * page.readUInt8(4 * (count + 1) + entrySize * stretch);
      const [start, end] = [page.readUInt32LE(4 * stretch), page.readUInt32LE(4 * stretch + 4)];
      if (offset > 0) yield { start, end, formatting: page.subarray(offset) };
    }
  }
}

/** A mark for each byte of the document's main stream. */
export function marksOf(word: Buffer, table: Buffer): Uint16Array {
  const marks = new Uint16Array(word.length);
  for (const { start, end, formatting } of stretchesOf(word, table, PARAGRAPH_PAGES_AT, 13)) {
    // The length is in two-byte words, and moves to the second byte when the first is 0. A style's number follows.
    const [first = 0, second = 0] = formatting;
    const list = first > 0 ? formatting.subarray(3, 2 * first) : formatting.subarray(4, 2 + 2 * second);
    if ([...propertiesIn(list)].some(({ code }) => ENDS_ROW.includes(code))) marks.fill(ROW_END, start, end);
  }
  for (const { start, end, formatting } of stretchesOf(word, table, CHARACTER_PAGES_AT, 1)) {
    const properties = [...propertiesIn(formatting.subarray(1, 1 + formatting.readUInt8(0)))];
    const glyph = properties.find(({ code }) => code === GLYPH)?.value;
    const deleted = properties.some(({ code, value }) => code === DELETED && value.readUInt8(0) & 1);
    if (deleted || (glyph && glyph[0] !== SYMBOL_FONT)) marks.fill(DROPPED, start, end);
    else if (glyph) marks.fill(symbolCharacter(glyph.readUInt16LE(2)).charCodeAt(0), start, end);
  }
  return marks;
}
