import { join } from "node:path";
import { readTags } from "../programs/exiftool.ts";
import type { Analyzer, Input, PartedStep } from "./analyzer.ts";
import { MB, requireWithin } from "./limits.ts";
import { metadata } from "./metadata.ts";
import { OCR_PIXELS, OCR_STEP, recognize } from "./ocr/index.ts";
import { openImage } from "./pictures.ts";
import { derived } from "./previews.ts";

const ANIMATED = ["image/gif", "image/webp", "image/apng"];

async function location({ path }: Input) {
  const tags = await readTags(path, ["-n", "-GPSLatitude", "-GPSLongitude"]);
  // The composite tag is EXIF's position with its hemisphere applied.
  const [latitude, longitude] = ["GPSLatitude", "GPSLongitude"].map((name) =>
    Number(tags[`Composite:${name}`] ?? tags[`XMP:${name}`]),
  ) as [number, number];
  const onEarth = Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180;
  // Some cameras write an empty GPS block on every frame, which reads as 0, 0.
  return onEarth && (latitude !== 0 || longitude !== 0) ? { latitude, longitude } : null;
}

async function pageCount(input: Input): Promise<number> {
  return (await (await openImage(input)).metadata()).pages ?? 1;
}

async function frames(input: Input) {
  if (input.mime !== "image/apng") return { count: await pageCount(input) };
  return { count: Number((await readTags(input.path, ["-AnimationFrames"]))["PNG:AnimationFrames"] ?? 1) };
}

const ocr: PartedStep<{ number: number; paged: boolean }> = {
  ...OCR_STEP,
  async parts(input) {
    const pages = input.mime === "image/tiff" ? await pageCount(input) : 1;
    requireWithin("pages to read by OCR", pages);
    return Array.from({ length: pages }, (_, index) => ({ number: index + 1, paged: pages > 1 }));
  },
  async readPart(input, { number, paged }) {
    const image = await openImage(input, number - 1);
    const { width, height } = (await image.metadata()).autoOrient;
    const scale = Math.min(1, Math.sqrt(OCR_PIXELS / (width * height)), 30_000 / Math.max(width, height));
    const page = join(input.scratch, "page.tif");
    await image
      .flatten({ background: "white" })
      .resize({ width: Math.ceil(width * scale) })
      .toColourspace("b-w")
      .tiff({ compression: "none" })
      .toFile(page);
    const text = await recognize(page, input.settings.ocr_languages);
    return text ? [{ text, ...(paged && { page: number }) }] : [];
  },
};

export const image: Analyzer = {
  name: "Image",
  claims: (mime) => mime.startsWith("image/"),
  steps: [
    derived(10 * MB, openImage),
    metadata,
    { name: "location", quickBelow: 50 * MB, read: location },
    { name: "frames", quickBelow: 10 * MB, only: (mime) => ANIMATED.includes(mime), read: frames },
    ocr,
  ],
};
