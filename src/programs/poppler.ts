import { run } from "./run.ts";

/** In points, the way up that the page is shown. */
export interface PageSize {
  width: number;
  height: number;
}

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface Line extends Box {
  text: string;
}

export interface Block extends Box {
  lines: Line[];
}

/** The first page and the last, counted from 1. */
export type Range = [number, number];

const LETTER: PageSize = { width: 612, height: 792 };
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

async function poppler(program: string, args: string[], signal: AbortSignal): Promise<string> {
  try {
    return (await run(program, args, signal)).stdout;
  } catch (error) {
    const { message } = error as Error;
    if (/password/i.test(message)) throw new Error("The PDF needs a password to open.", { cause: error });
    if (/^Syntax/.test(message)) throw new Error(`The PDF is damaged or cut short. ${message}`, { cause: error });
    throw error;
  }
}

/** The document's properties under poppler's names, such as Title and Pages. */
export async function properties(pdf: string, signal: AbortSignal): Promise<Record<string, string | undefined>> {
  const output = await poppler("pdfinfo", ["-enc", "UTF-8", "-isodates", pdf], signal);
  // Poppler's own lines follow the author's, so a title with a line break in it cannot stand in for one.
  return Object.fromEntries(
    [...output.matchAll(/^([A-Z][\w ]+): +(.+)$/gm)].map(([, name = "", value]) => [name, value]),
  );
}

export async function pageSizes(pdf: string, last: number, signal: AbortSignal): Promise<PageSize[]> {
  const output = await poppler("pdfinfo", ["-f", "1", "-l", String(last), pdf], signal);
  const pages = output.matchAll(/^Page +\d+ size: +(\S+) x (\S+) pts.*\nPage +\d+ rot: +(\d+)/gm);
  return [...pages].map((match) => {
    const [width = 0, height = 0, rotation = 0] = match.slice(1).map(Number);
    if (!(width * height > 0)) return LETTER;
    return rotation % 180 === 0 ? { width, height } : { width: height, height: width };
  });
}

const pdftotext = (pdf: string, [first, last]: Range, options: string[], signal: AbortSignal) =>
  poppler("pdftotext", ["-enc", "UTF-8", "-f", String(first), "-l", String(last), ...options, pdf, "-"], signal);

/** The text layer of each page, in poppler's own order. */
export async function pageTexts(pdf: string, range: Range, signal: AbortSignal): Promise<string[]> {
  return (await pdftotext(pdf, range, [], signal)).split("\f").slice(0, -1);
}

/** The blocks of text on each page. A page whose words do not run from left to right has none to give. */
export async function pageBlocks(pdf: string, range: Range, signal: AbortSignal): Promise<(Block[] | undefined)[]> {
  const elements = (markup: string, name: string) => markup.split(`<${name} `).slice(1);
  return elements(await pdftotext(pdf, range, ["-bbox-layout"], signal), "page").map((page) => {
    let [level, turned] = [0, 0];
    function lineOf(line: string): Line {
      const words = elements(line, "word").map((word) => ({ ...boxOf(word), text: />([^<]*)/.exec(word)?.[1] ?? "" }));
      const spaced = words.map(({ left, right, text }, index) => {
        const before = words[index - 1];
        if (!before) return text;
        const runsOn = left > before.left + 1;
        if (runsOn) level++;
        else turned++;
        // A word is also cut where its font changes, with no gap.
        return runsOn && left - before.right < (0.15 * (right - left)) / text.length ? text : ` ${text}`;
      });
      return {
        ...boxOf(line),
        text: spaced.join("").replace(/&(\w+);/g, (all, name: string) => ENTITIES[name] ?? all),
      };
    }
    const blocks = elements(page, "block").map((one) => ({ ...boxOf(one), lines: elements(one, "line").map(lineOf) }));
    return turned > level || /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(page) ? undefined : blocks;
  });
}

function boxOf(element: string): Box {
  const [, left, top, right, bottom] = /^xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)"/.exec(element) ?? [];
  return { left: Number(left), top: Number(top), right: Number(right), bottom: Number(bottom) };
}

/** The area, in square points, that pictures cover on each page that has any. */
export async function pictureAreas(pdf: string, signal: AbortSignal): Promise<Map<number, number>> {
  const areas = new Map<number, number>();
  for (const line of (await poppler("pdfimages", ["-list", pdf], signal)).split("\n").slice(2)) {
    const columns = line.trim().split(/ +/);
    const [page, , kind, width, height] = columns;
    const [xPpi, yPpi] = columns.slice(-4);
    const area = (Number(width) / Number(xPpi)) * (Number(height) / Number(yPpi)) * 72 ** 2;
    if ((kind === "image" || kind === "stencil") && Number.isFinite(area)) {
      areas.set(Number(page), (areas.get(Number(page)) ?? 0) + area);
    }
  }
  return areas;
}

type Drawing = { dpi: number; grey?: boolean } | { longest: number; quality: number };

/** Draws one page, as a JPEG if a quality is given and else as an uncompressed TIFF, which is quickest. Gives the file. */
export async function renderPage(pdf: string, page: number, how: Drawing, stem: string, signal: AbortSignal) {
  const which = ["-f", String(page), "-l", String(page), "-singlefile", "-cropbox"];
  const format =
    "dpi" in how
      ? ["-r", how.dpi.toFixed(4), "-tiff", ...(how.grey ? ["-gray"] : [])]
      : ["-scale-to", String(how.longest), "-jpeg", "-jpegopt", `quality=${how.quality},optimize=y`];
  await poppler("pdftoppm", [...which, ...format, pdf, stem], signal);
  return `${stem}.${"dpi" in how ? "tif" : "jpg"}`;
}
