import { run } from "./run.ts";

/** In points, the way up that the page is shown. */
export interface PageSize {
  width: number;
  height: number;
}

async function poppler(program: string, args: string[], signal: AbortSignal): Promise<string> {
  try {
    return await run(program, args, signal);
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
  return [...pages].map(([, width, height, rotation]) =>
    Number(rotation) % 180 === 0
      ? { width: Number(width), height: Number(height) }
      : { width: Number(height), height: Number(width) },
  );
}

/** The text layer of each page, in reading order. */
export async function pageTexts(pdf: string, signal: AbortSignal): Promise<string[]> {
  return (await poppler("pdftotext", ["-enc", "UTF-8", pdf, "-"], signal)).split("\f").slice(0, -1);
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

/** Draws one page as an uncompressed TIFF, which is the quickest to write and read back. Returns the file. */
export async function renderPage(
  pdf: string,
  { page, dpi, grey, stem }: { page: number; dpi: number; grey?: boolean; stem: string },
  signal: AbortSignal,
): Promise<string> {
  const which = ["-f", String(page), "-l", String(page), "-singlefile", "-cropbox"];
  await poppler("pdftoppm", [...which, "-r", dpi.toFixed(4), "-tiff", ...(grey ? ["-gray"] : []), pdf, stem], signal);
  return `${stem}.tif`;
}
