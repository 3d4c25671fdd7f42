import { type PageSize, pageSizes, pageTexts, pictureAreas } from "../../programs/poppler.ts";
import type { Input, Text } from "../analyzer.ts";
import { tidy } from "../decoding.ts";
import type { Field } from "./form.ts";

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

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** A font with no map from glyphs to letters gives private-use, replacement and control characters. */
const isGarbled = (text: string) => count(text, /[\p{Co}\p{Cn}\ufffd]|(?!\s)\p{Cc}/gu) > count(text, /\S/gu) / 5;

export function needsOcr(text: string, pictureShare: number): boolean {
  const characters = count(text, /\S/gu);
  if (characters < TOO_LITTLE_TEXT) return true;
  if (pictureShare >= ALREADY_RECOGNIZED.picture && characters >= ALREADY_RECOGNIZED.characters) return false;
  return pictureShare >= LARGE_PICTURE;
}

export async function readTextLayer({ path, results, signal }: Input): Promise<Text & TextLayer> {
  const { pages, fields } = results.info as PdfInfo;
  const [raw, sizes, pictures] = await Promise.all([
    pageTexts(path, signal),
    pageSizes(path, pages, signal),
    pictureAreas(path, signal),
  ]);
  const texts = raw.map((text) => (isGarbled(text) ? "" : tidy(text)));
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
