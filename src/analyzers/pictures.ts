import { readFile } from "node:fs/promises";
import type { Sharp, SharpInput, SharpOptions } from "sharp";
import { requireWithin } from "./limits.ts";

/** Opens pixels that xixo made, or has already checked. */
export async function picture(source: SharpInput, options?: SharpOptions): Promise<Sharp> {
  const { default: sharp } = await import("sharp");
  // Its cache goes by file name, and the file at a stored path can be replaced.
  sharp.cache(false);
  return sharp(source, { limitInputPixels: false, failOn: "truncated", ...options });
}

/** Opens one page of a user's image, upright. */
export async function openImage({ path, mime }: { path: string; mime: string }, page = 0): Promise<Sharp> {
  // An SVG that is read from memory has no folder, so it cannot draw in the files that lie beside it.
  const image = await picture(mime === "image/svg+xml" ? await readFile(path) : path, { page, autoOrient: true });
  const { width, height, compression } = await image.metadata();
  requireWithin("pixels", width * height);
  return compression === "hevc" ? decodeHeic(path) : image;
}

/** sharp has no decoder for HEIC. This one applies the photo's rotation itself. */
async function decodeHeic(path: string): Promise<Sharp> {
  const { default: decode } = await import("heic-decode");
  const { width, height, data } = await decode({ buffer: await readFile(path) });
  return picture(data, { raw: { width, height, channels: 4 } });
}
