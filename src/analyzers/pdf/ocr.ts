import { join } from "node:path";
import { renderPage } from "../../programs/poppler.ts";
import type { PartedStep } from "../analyzer.ts";
import { requireWithin } from "../limits.ts";
import { OCR_EDGE, OCR_PIXELS, OCR_STEP, recognize } from "../ocr/index.ts";
import type { TextLayer } from "./text-layer.ts";

const DPI = 200;
/** Some scanners give a page a size in points that is far too small for the picture on it. */
const MIN_PIXELS = 1_000_000;

export const ocr: PartedStep<TextLayer["scans"][number]> = {
  ...OCR_STEP,
  after: ["text"],
  quickBelow: Infinity,
  parts({ results }) {
    const { scans } = results.text as TextLayer;
    requireWithin("pages to read by OCR", scans.length);
    return Promise.resolve(scans);
  },
  async readPart({ path, settings, scratch, signal }, { number: page, typed, width, height }) {
    const dpiFor = (pixels: number) => 72 * Math.sqrt(pixels / (width * height));
    const dpi = Math.min(
      Math.max(DPI, dpiFor(MIN_PIXELS)),
      dpiFor(OCR_PIXELS),
      (72 * OCR_EDGE) / Math.max(width, height),
    );
    const image = await renderPage(path, page, { dpi, grey: true }, join(scratch, "page"), signal);
    const text = withoutTyped(await recognize(image, settings.ocr_languages), typed);
    return text ? [{ page, text }] : [];
  },
};

const squeezed = (text: string) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** OCR reads a page's typed text too. This drops the lines that the text layer already has, misread letters or not. */
function withoutTyped(recognized: string, typed: string): string {
  if (!typed) return recognized;
  const known = squeezed(typed);
  function isTyped(line: string): boolean {
    const letters = squeezed(line);
    const runs = Array.from({ length: Math.max(1, letters.length - 3) }, (_, at) => letters.slice(at, at + 4));
    const numbers = line.match(/\d{2,}/g) ?? [];
    return (
      runs.filter((run) => known.includes(run)).length >= 0.85 * runs.length && numbers.every((n) => known.includes(n))
    );
  }
  const lines = recognized.split("\n").filter((line) => line === "" || !isTyped(line));
  return lines
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
