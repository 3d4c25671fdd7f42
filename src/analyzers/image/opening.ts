import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Sharp } from "sharp";
import { ffmpeg } from "../../programs/ffmpeg.ts";
import type { Input } from "../analyzer.ts";
import { isCameraRaw } from "../content-types.ts";
import { headOf } from "../decoding.ts";
import { requireWithin } from "../limits.ts";
import { picture } from "../pictures.ts";
import { embeddedPreview } from "./raw.ts";

export type ImageFile = Omit<Input, "results">;

/** What sharp has no decoder for, and ffmpeg has. */
const BY_FFMPEG = /^image\/(bmp|x-icon|vnd\.microsoft\.icon|jp2|jpx|j2c|jxl|vnd\.adobe\.photoshop|x-portable-\w+)$/;
const BY_SHARP = /^image\/(p?jpeg|a?png|gif|webp|avif|hei[cf].*|tiff|svg\+xml)$/;

/** Opens one page or frame of a user's image, upright. Pages are counted from 0. */
export async function openImage(file: ImageFile, page = 0): Promise<Sharp> {
  if (file.size === 0) throw new Error("The file is empty.");
  const image = await decoderFor(file, page);
  const { width, height, compression } = await image.metadata();
  requireWithin("pixels", width * height);
  return compression === "hevc" ? decodeHeic(file.path) : image;
}

async function decoderFor(file: ImageFile, page: number): Promise<Sharp> {
  const { path, mime } = file;
  if (mime === "image/svg+xml") return drawSvg(file);
  if (BY_FFMPEG.test(mime) || (mime === "image/apng" && page > 0)) return convert(file, page);
  if (await isSequence(path)) return convert(file, page);
  if (BY_SHARP.test(mime)) return picture(path, { page, autoOrient: true });
  if (!isCameraRaw(mime)) throw new Error(`Pictures of the type ${mime} cannot be drawn.`);
  const preview = await embeddedPreview(path);
  if (!preview) throw new Error("The raw photo has no preview in it to draw.");
  return preview;
}

/** An AVIF or HEIF that moves is a video in all but its name. */
const isSequence = async (path: string) => /^ftyp(avis|msf1|hevc)/.test((await headOf(path)).toString("latin1", 4, 12));

/** A drawing has no size of its own to keep to, so it is drawn large enough for both previews. */
async function drawSvg({ path, size, settings }: ImageFile): Promise<Sharp> {
  requireWithin("bytes of text", size);
  // An SVG that is read from memory has no folder, so it cannot draw in the files that lie beside it.
  const svg = await readFile(path);
  const { width, height } = await (await picture(svg)).metadata();
  const scale = Math.max(settings.hires_size, settings.thumbnail_width) / Math.max(width, height);
  return picture(svg, { density: Math.min(Math.max(Math.ceil(72 * scale), 1), 100_000) });
}

async function convert(file: ImageFile, frame: number): Promise<Sharp> {
  const converted = join(file.scratch, `frame-${frame}.tif`);
  await ffmpeg(file, ["-vf", `select='eq(n,${frame})',setpts=0`, "-frames:v", "1", "-pix_fmt", "rgba", converted]);
  return picture(converted);
}

/** sharp has no decoder for HEIC. This one applies the photo's rotation itself. */
async function decodeHeic(path: string): Promise<Sharp> {
  const { default: decode } = await import("heic-decode");
  const { width, height, data } = await decode({ buffer: await readFile(path) });
  return picture(data, { raw: { width, height, channels: 4 } });
}

/** Pixels are decoded only as they are used, so a decoder's complaint can come from anywhere in `work`. */
export async function plainly<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    const [complaint = ""] = (error as Error).message.split("\n");
    if (!/^Input |^HEIF|^(lib|Vips|vips|gif|tiff|webp|png|heif|svg|source)\w*[: ]/.test(complaint)) throw error;
    throw new Error(`The image is damaged or cut short. ${complaint}`, { cause: error });
  }
}
