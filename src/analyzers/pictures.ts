import type { Sharp, SharpInput, SharpOptions } from "sharp";

export const JPEG_QUALITY = 82;

/** Opens pixels that xixo made, or whose number it checks itself. */
export async function picture(source: SharpInput, options?: SharpOptions): Promise<Sharp> {
  const { default: sharp } = await import("sharp");
  // Its cache goes by file name, and the file at a stored path can be replaced.
  sharp.cache(false);
  // sharp picks its decoder by the bytes, and an SVG that it opens by path can draw in the files that lie beside it.
  sharp.block({ operation: ["VipsForeignLoadSvgFile"] });
  return sharp(source, { limitInputPixels: false, failOn: "truncated", ...options });
}

/** A picture on white as a JPEG that fits a box, and is never made larger. */
export const asJpeg = (image: Sharp, width: number, height = width): Sharp =>
  image
    .clone()
    .flatten({ background: "white" })
    .resize({ width, height, fit: "inside", withoutEnlargement: true })
    .jpeg({ quality: JPEG_QUALITY });

export async function saveJpeg(image: Sharp, file: string, size: number): Promise<string> {
  await asJpeg(image, size).toFile(file);
  return file;
}
