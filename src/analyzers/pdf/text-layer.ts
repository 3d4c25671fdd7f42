import { type PageSize, pageBlocks, pageSizes, pageTexts, pictureAreas, type Range } from "../../programs/poppler.ts";
import type { Input, Text } from "../analyzer.ts";
import { tidy } from "../decoding.ts";
import type { Field } from "./form.ts";
import { isGarbled } from "./garbled.ts";
import { inReadingOrder } from "./layout.ts";

export interface PdfInfo {
  pages: number;
  fields: Field[];
}

export interface TextLayer {
  /** The pages whose text layer does not tell all that they show. */
  scans: (PageSize & { number: number; typed: string })[];
}

const TOO_LITTLE_TEXT = 40;
const LARGE_PICTURE = 0.12;
/** A page-sized picture under this much text is a scan that has been through OCR before, not a stamped one. */
const ALREADY_RECOGNIZED = { picture: 0.85, characters: 500 };

/** The position of every word is thirty times the size of the text, so pages are taken a batch at a time. */
const BATCH = 100;

function needsOcr(text: string, pictureShare: number): boolean {
  const characters = text.match(/\S/gu)?.length ?? 0;
  if (characters < TOO_LITTLE_TEXT) return true;
  if (pictureShare >= ALREADY_RECOGNIZED.picture && characters >= ALREADY_RECOGNIZED.characters) return false;
  return pictureShare >= LARGE_PICTURE;
}

async function typedPages(path: string, pages: number, signal: AbortSignal): Promise<string[]> {
  const texts = [];
  for (let first = 1; first <= pages; first += BATCH) {
    const range: Range = [first, Math.min(pages, first + BATCH - 1)];
    const laidOut = await pageBlocks(path, range, signal);
    const plain = laidOut.includes(undefined) ? await pageTexts(path, range, signal) : [];
    texts.push(...laidOut.map((blocks, index) => (blocks ? inReadingOrder(blocks) : (plain[index] ?? ""))));
  }
  return texts.map((text) => (isGarbled(text) ? "" : tidy(inPlainLetters(text))));
}

/** Ligatures and the shaped forms of Arabic letters are not what anyone types into a search, nor are direction marks. */
const inPlainLetters = (text: string) =>
  text.replace(/[\ufb00-\ufdff\ufe70-\ufefc]+/g, (shaped) => shaped.normalize("NFKC")).replace(/[\u202a-\u202c]/g, "");

export async function readTextLayer({ path, results, signal }: Input): Promise<Text & TextLayer> {
  const { pages, fields } = results.info as PdfInfo;
  const [texts, pictures] = await Promise.all([typedPages(path, pages, signal), pictureAreas(path, signal)]);
  const isAllTyped = pictures.size === 0 && texts.length >= pages && !texts.some((text) => needsOcr(text, 0));
  const sizes = isAllTyped ? [] : await pageSizes(path, pages, signal);
  const shown = texts.join(" ").replace(/\s+/g, " ");
  const hidden = fields.filter(({ value }) => !shown.includes(value.replace(/\s+/g, " ")));
  const form = { text: hidden.map(({ name, value }) => `${name}: ${value}`).join("\n") };
  return {
    sections: [...texts.map((text, index) => ({ page: index + 1, text })), form],
    scans: sizes
      .map((size, index) => ({ number: index + 1, typed: texts[index] ?? "", ...size }))
      .filter(({ number, typed, width, height }) => needsOcr(typed, (pictures.get(number) ?? 0) / (width * height))),
  };
}
