import { join } from "node:path";
import { pageSizes, properties, renderPage } from "../../programs/poppler.ts";
import type { Analyzer, Input } from "../analyzer.ts";
import { MB } from "../limits.ts";
import { metadata } from "../metadata.ts";
import { outline } from "../outline.ts";
import { JPEG_QUALITY, picture } from "../pictures.ts";
import { derived } from "../previews.ts";
import { formFields } from "./form.ts";
import { ocr } from "./ocr.ts";
import { type PdfInfo, readTextLayer } from "./text-layer.ts";

const QUICK = 2 * MB;

async function info(input: Input): Promise<PdfInfo & Record<string, unknown>> {
  if (input.size === 0) throw new Error("The file is empty.");
  const found = await properties(input.path, input.signal);
  return {
    title: found.Title,
    author: found.Author,
    subject: found.Subject,
    keywords: found.Keywords,
    pages: Number(found.Pages),
    page_size: found["Page size"],
    fields: found.Form === "none" ? [] : await formFields(input),
  };
}

/** The first page as its hi-res preview, or drawn larger if that would be narrower than a thumbnail. */
async function firstPage({ path, settings, scratch, signal }: Input) {
  const { hires_size, thumbnail_width } = settings;
  const stem = join(scratch, "page");
  // A page with next to no area has more dots to the inch than a JPEG can state.
  const hires = await renderPage(path, 1, { longest: hires_size, quality: JPEG_QUALITY }, stem, signal).catch(() => "");
  if (hires && (await (await picture(hires)).metadata()).width >= thumbnail_width) return hires;

  const [size] = await pageSizes(path, 1, signal);
  if (!size) throw new Error("The PDF has no pages.");
  const longest = Math.max(size.width, size.height);
  const scale = Math.max(hires_size / longest, Math.min(thumbnail_width / size.width, 10_000 / longest));
  return picture(await renderPage(path, 1, { dpi: 72 * scale }, stem, signal));
}

export const pdf: Analyzer = {
  name: "Pdf",
  claims: (mime) => mime === "application/pdf",
  steps: [
    { name: "info", quickBelow: 20 * MB, read: info },
    { name: "text", after: ["info"], quickBelow: QUICK, read: readTextLayer },
    outline,
    ocr,
    derived(QUICK, firstPage),
    metadata,
  ],
};
