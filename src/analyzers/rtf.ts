// rtf-stream-parser is made to unwrap Outlook's mail. It refuses the Mac and DOS character sets, and its tokenizer
// copies all of a picture for each line of it.
import iconv from "iconv-lite";
import { type Block, type Story, tidyLines } from "./doc/stories.ts";
import { symbolCharacter } from "./doc/symbol-font.ts";
import { requireWithin } from "./limits.ts";

const TOKEN = /\\([a-zA-Z]+)(-?\d+)? ?|\\'([\da-fA-F]{2})|\\([^])|([{}])|([^\\{}\r\n]+)/g;

const table = <T>(entries: Record<string, T>) => new Map(Object.entries(entries));

const CHARACTERS = table({
  ...{ par: "\n", line: "\n", sect: "\n", page: "\n", column: "\n", row: "\n", nestrow: "\n", "\n": "\n", "\r": "\n" },
  ...{ tab: "\t", cell: "\t", nestcell: "\t", "~": " ", emspace: " ", enspace: " ", qmspace: " ", _: "-" },
  ...{ emdash: "—", endash: "–", bullet: "•", lquote: "‘", rquote: "’", ldblquote: "“", rdblquote: "”" },
  ...{ zwj: "\u200d", zwnj: "\u200c" },
});
/** A font's \fcharset, as a code page. */
const FONT_PAGES = table({
  ...{ 0: 1252, 77: 10000, 78: 932, 79: 949, 80: 936, 81: 950, 85: 10006, 86: 10081, 88: 10029, 89: 10007 },
  ...{ 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256 },
  ...{ 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850 },
});
const DOCUMENT_PAGES = table({ mac: 10000, pc: 437, pca: 850 });

const STORIES = table<Story>({
  footnote: "Footnotes",
  annotation: "Comments",
  shptxt: "Text boxes",
  dptxbxtext: "Text boxes",
});
const MARGIN = /^(header|footer)[lrf]?$/;
/** Groups that hold settings, pictures, or a second copy for older readers. */
const UNSEEN = new Set([
  ..."colortbl stylesheet info listtable revtbl sp fldinst xe tc".split(" "),
  ..."pict NeXTGraphic nonshppict shprslt nonesttables".split(" "),
]);
/** A group that opens with \* is unseen too, unless it is a story or one of these, which lead to text. */
const LEADS_TO_TEXT = new Set(["shpinst", "do", "ud", "nesttableprops"]);

/** Windows' number for a font that has glyphs of its own in place of a code page. */
const SYMBOL_PAGE = 42;

function decodeRun(run: string, page: number): string {
  if (page === SYMBOL_PAGE) return run.replace(/./gs, (byte) => symbolCharacter(byte.charCodeAt(0)));
  const charset = [page === 65001 ? "utf8" : `cp${page}`, String(page)].find((name) => iconv.encodingExists(name));
  return iconv.decode(Buffer.from(run, "latin1"), charset ?? "cp1252");
}

interface Group {
  /** Where its text goes. An unseen group has nowhere. */
  into?: { story: Story; pieces: string[] };
  font?: number;
  /** How many characters after each \u stand in for it. */
  standIns: number;
  deleted?: boolean;
  inFontTable?: boolean;
  /** Within \upr, whose text comes once in the code page and then again, under \ud, in Unicode. */
  superseded?: boolean;
}

/** The body of an RTF document, and its notes, comments, text boxes, headers and footers. */
export function rtfBlocks(bytes: Uint8Array): Block[] {
  const source = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  const blocks: NonNullable<Group["into"]>[] = [{ story: "Body", pieces: [] }];
  const outer: Group[] = [];
  const pages = new Map<number | undefined, number | undefined>();
  let group: Group = { into: blocks[0], standIns: 1 };
  let [documentPage, defaultFont, toSkip] = [1252, 0, 0];
  // Only as the first thing in a group does \* make it optional. OpenOffice writes one among a run's formatting too.
  let [opening, optional] = [false, false];
  // A character of a double-byte code page is two tokens, so bytes are decoded only when their run ends.
  let run = "";

  function write(text: string) {
    if (!group.deleted && !group.superseded) group.into?.pieces.push(text);
  }

  function endRun() {
    write(decodeRun(run, pages.get(group.font ?? defaultFont) ?? documentPage));
    run = "";
  }

  function control(word: string, value?: number) {
    const story = MARGIN.test(word) ? "Headers and footers" : STORIES.get(word);
    if (story && group.into && !group.deleted) blocks.push((group.into = { story, pieces: [] }));
    else if (UNSEEN.has(word) || (optional && !LEADS_TO_TEXT.has(word))) group.into = undefined;
    else if (word === "fonttbl") group = { ...group, into: undefined, inFontTable: true };
    else if (word === "ftnalt" && group.into?.story === "Footnotes") group.into.story = "Endnotes";
    else if (word === "upr" || word === "ud") group.superseded = word === "upr";
    else if (word === "deleted") group.deleted = value !== 0;
    else if (word === "plain") group = { ...group, font: undefined, deleted: false };
    else if (word === "f") group.font = value;
    else if (word === "deff") defaultFont = value ?? 0;
    else if (word === "fcharset" && group.inFontTable) pages.set(group.font, FONT_PAGES.get(String(value)));
    else if (word === "cpg" && group.inFontTable) pages.set(group.font, value);
    else if (word === "ansicpg" || DOCUMENT_PAGES.has(word)) documentPage = DOCUMENT_PAGES.get(word) ?? value ?? 1252;
    else if (word === "uc") group.standIns = value ?? 1;
    else if (word === "u" && value !== undefined) {
      write(value > 0xffff && value <= 0x10ffff ? String.fromCodePoint(value) : String.fromCharCode(value));
      toSkip = group.standIns;
    } else if (CHARACTERS.has(word)) write(CHARACTERS.get(word) ?? "");
    optional = opening && word === "*";
  }

  const tokens = new RegExp(TOKEN);
  for (let token; (token = tokens.exec(source));) {
    const [, word, digits, hex, symbol, brace, plain] = token;
    const text = plain ?? (hex ? String.fromCharCode(parseInt(hex, 16)) : symbol?.match(/[\\{}]/)?.[0]);
    if (text) {
      if (group.inFontTable && /^Symbol(;|$)/.test(text)) pages.set(group.font, SYMBOL_PAGE);
      if (group.into) run += text.slice(toSkip);
      toSkip = Math.max(0, toSkip - text.length);
      continue;
    }
    if (run) endRun();
    toSkip = 0;
    if (word === "bin") tokens.lastIndex += Math.max(0, Number(digits ?? 0));
    else if (!brace) control(word ?? symbol ?? "", digits ? Number(digits) : undefined);
    else if (brace === "{") requireWithin("levels of nesting", outer.push({ ...group }));
    else group = outer.pop() ?? group;
    opening = brace === "{";
  }
  if (outer.length > 0 && !/\}[\s\0]*$/.test(source.slice(-4096))) throw new Error("The RTF document is cut short.");
  return blocks.map(({ story, pieces }) => ({ story, text: tidyLines(pieces.join("")) }));
}

/** All that an RTF document says, its body first. */
export const rtfToText = (bytes: Uint8Array): string =>
  rtfBlocks(bytes)
    .map(({ text }) => text)
    .filter(Boolean)
    .join("\n\n");
