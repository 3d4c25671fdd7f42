import { join } from "node:path";
import type { Sharp } from "sharp";
import type { Input, Preview, WholeStep } from "./analyzer.ts";
import { asJpeg } from "./pictures.ts";

/** The `derived` step, for an analyzer that can give a picture of its file. The picture is never made larger. */
export function derived(quickBelow: number, pictureOf: (input: Input) => Promise<Sharp>): WholeStep {
  return {
    name: "derived",
    quickBelow,
    basis: ({ thumbnail_width, hires_size }) => [thumbnail_width, hires_size],
    async read(input): Promise<Preview[]> {
      const picture = await pictureOf(input);
      async function render(role: Preview["role"], maxWidth: number, maxHeight: number) {
        const file = join(input.scratch, `${role}.jpg`);
        const { width, height } = await asJpeg(picture, maxWidth, maxHeight).toFile(file);
        return { role, file, width, height };
      }
      const { thumbnail_width, hires_size } = input.settings;
      return Promise.all([
        render("thumbnail", thumbnail_width, 20 * thumbnail_width),
        render("hires", hires_size, hires_size),
      ]);
    },
  };
}
