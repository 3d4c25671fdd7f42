import { join } from "node:path";
import type { Sharp } from "sharp";
import type { Input, Preview, WholeStep } from "./analyzer.ts";
import { asJpeg, picture } from "./pictures.ts";

/** How many times as high as it is wide a thumbnail may be. */
const TALLEST = 20;

/**
 * The `derived` step, for an analyzer that can give a picture of its file. The picture is never made larger. A program
 * that has drawn the hi-res preview itself gives the JPEG's path instead.
 */
export function derived(quickBelow: number, pictureOf: (input: Input) => Promise<Sharp | string>): WholeStep {
  return {
    name: "derived",
    quickBelow,
    basis: ({ thumbnail_width, hires_size }) => [thumbnail_width, hires_size],
    async read(input): Promise<Preview[]> {
      async function render(role: Preview["role"], from: Sharp, maxWidth: number, maxHeight: number) {
        const file = join(input.scratch, `${role}.jpg`);
        const { width, height } = await asJpeg(from, maxWidth, maxHeight).toFile(file);
        return { role, file, width, height };
      }
      const { thumbnail_width, hires_size } = input.settings;
      const source = await pictureOf(input);
      const hires =
        typeof source === "string" ? await asDrawn(source) : await render("hires", source, hires_size, hires_size);
      // The source is decoded only once, unless it is so tall that its hi-res is narrower than a thumbnail.
      const from = typeof source === "string" || hires.width >= thumbnail_width ? await picture(hires.file) : source;
      return [await render("thumbnail", from, thumbnail_width, TALLEST * thumbnail_width), hires];
    },
  };
}

async function asDrawn(file: string): Promise<Preview> {
  const { width, height } = await (await picture(file)).metadata();
  return { role: "hires", file, width, height };
}
