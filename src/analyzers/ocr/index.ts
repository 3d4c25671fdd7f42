import type { TenantSettings } from "../../catalog/tenants.ts";
import { type Line, readLines, uprightTurn, type Word } from "../../programs/tesseract.ts";
import { picture } from "../pictures.ts";
import { skewOf } from "./skew.ts";

/** What the `ocr` steps of all analyzers have in common. */
export const OCR_STEP = { name: "ocr", unit: "page", basis: (settings: TenantSettings) => settings.ocr_languages };

/** A page is scaled down to this before it is read. */
export const OCR_PIXELS = 16_000_000;
/** Tesseract refuses a side of more than 32,767 pixels. */
export const OCR_EDGE = 30_000;

const SURE = 70;
/** Tesseract follows a smaller lean by itself. */
const SKEW_TO_CORRECT = 1;
/** Words shorter than this, in pixels, read better at twice the size. */
const SMALL_PRINT = 14;

interface Reading {
  turn: number;
  lines: Line[];
  words: Word[];
  /** How many characters stand in words that tesseract is sure of, and their share of all that it found. */
  sure: number;
  share: number;
  sideways: boolean;
}

/** The text on a grey page, whichever way up it lies. It is read a second time only if it reads badly. */
export async function recognize(page: string, languages: string[]): Promise<string> {
  const read = async (turn: number, zoom = 1) => judge(turn, await readLines(await posed(page, turn, zoom), languages));
  const better = (a: Reading, b: Reading) => (worth(b) > worth(a) ? b : a);

  let best = await read(0);
  if (best.words.length > 0 && !readsWell(best)) {
    const known = await uprightTurn(page);
    for (const turn of known === undefined ? [90, 270, 180] : [known].filter(Boolean)) {
      best = better(best, await read(turn));
      if (readsWell(best)) break;
    }
  }
  if (best.share < 0.97 && median(best.words.map(({ height }) => height)) < SMALL_PRINT && (await canZoom(page))) {
    best = better(best, await read(best.turn, 2));
  }
  return joined(best.lines.filter(best.share >= 0.5 && best.sure >= 20 ? mayBeText : isSurelyText));
}

function judge(turn: number, lines: Line[]): Reading {
  const words = lines.flatMap((line) => line.words);
  const sure = lengthOf(words.filter(({ confidence }) => confidence >= SURE));
  const long = words.filter(({ text }) => text.length > 3);
  const sideways = long.filter(({ width, height }) => height > width).length > long.length / 2;
  return { turn, lines, words, sure, share: sure / (lengthOf(words) || 1), sideways };
}

const readsWell = ({ share, sideways }: Reading) => share >= 0.7 && !sideways;
// Tesseract can read a page that lies on its side, but gets its lines in the wrong order.
const worth = ({ sure, sideways }: Reading) => (sideways ? sure / 2 : sure);
const lengthOf = (words: Word[]) => words.reduce((total, { text }) => total + text.length, 0);
const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1] ?? Infinity;

/** On a page of text, specks and the strokes of a drawing come back as lines of stray marks. */
const mayBeText = ({ words }: Line) => words.some(({ text }) => /[\p{L}\p{N}]/u.test(text));

/** Leaves, bricks and gravel come back as short words of low confidence. */
function isSurelyText({ words }: Line): boolean {
  const real = words.filter(({ text, confidence }) => confidence >= 80 && /[\p{L}\p{N}]{3}|\p{Lo}{2}/u.test(text));
  return lengthOf(real) >= Math.max(4, lengthOf(words) / 2);
}

async function canZoom(page: string): Promise<boolean> {
  const { width, height } = await (await picture(page)).metadata();
  return 4 * width * height <= 2 * OCR_PIXELS && Math.max(width, height) <= OCR_EDGE / 2;
}

/** The page turned, straightened and enlarged, as a file. */
async function posed(page: string, turn: number, zoom: number): Promise<string> {
  const skew = await skewOf((await picture(page)).rotate(turn));
  const angle = Math.abs(skew) >= SKEW_TO_CORRECT ? turn - skew : turn;
  if (angle === 0 && zoom === 1) return page;

  const rotated = (await picture(page)).rotate(angle, { background: "white" }).toColourspace("b-w");
  const { data, info } = await rotated.raw().toBuffer({ resolveWithObject: true });
  const file = `${page}.posed.tif`;
  const zoomed = (await picture(data, { raw: info })).resize({ width: info.width * zoom });
  await zoomed.toColourspace("b-w").tiff({ compression: "none" }).toFile(file);
  return file;
}

function joined(lines: Line[]): string {
  const gapBefore = (line: Line, index: number) => (line.paragraph === lines[index - 1]?.paragraph ? "\n" : "\n\n");
  return lines
    .map((line, index) => gapBefore(line, index) + line.words.map(({ text }) => text).join(" "))
    .join("")
    .trim();
}
