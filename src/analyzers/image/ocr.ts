import { join } from "node:path";
import { readTags } from "../../programs/exiftool.ts";
import type { PartedStep } from "../analyzer.ts";
import { requireWithin } from "../limits.ts";
import { OCR_EDGE, OCR_PIXELS, OCR_STEP, recognize } from "../ocr/index.ts";
import { pageCount } from "./frames.ts";
import { type ImageFile, openImage, plainly } from "./opening.ts";

export const ocr: PartedStep<{ number: number; paged: boolean }> = {
  ...OCR_STEP,
  async parts(input) {
    const pages = input.mime === "image/tiff" ? await plainly(pageCount(input)) : 1;
    requireWithin("pages to read by OCR", pages);
    return Array.from({ length: pages }, (_, index) => ({ number: index + 1, paged: pages > 1 }));
  },
  async readPart(input, { number, paged }) {
    const text = await recognize(await plainly(greyPage(input, number - 1)), input.settings.ocr_languages);
    return text ? [{ text, ...(paged && { page: number }) }] : [];
  },
};

async function greyPage(file: ImageFile, index: number): Promise<string> {
  const image = await openImage(file, index);
  const { width, height } = await image.metadata();
  const longest = Math.max(width, height);
  const edge = Math.ceil(Math.min(longest, OCR_EDGE, longest * Math.sqrt(OCR_PIXELS / (width * height))));
  const stretch = await faxStretch(file);
  if (stretch > 1 && edge === longest) image.resize(width, Math.round(height * stretch), { fit: "fill" });
  else image.resize(edge, edge, { fit: "inside" });

  const page = join(file.scratch, "page.tif");
  await image.flatten({ background: "white" }).toColourspace("b-w").tiff({ compression: "none" }).toFile(page);
  return page;
}

/** A fax of standard quality has half as many lines to the inch as dots, and its letters look squashed. */
async function faxStretch({ path, mime }: ImageFile): Promise<number> {
  if (mime !== "image/tiff") return 1;
  const tags = await readTags(path, ["-XResolution", "-YResolution"]);
  const ratio = Number(tags["EXIF:XResolution"]) / Number(tags["EXIF:YResolution"]);
  return ratio > 1.5 && ratio < 2.5 ? ratio : 1;
}
