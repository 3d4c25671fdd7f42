import { join } from "node:path";
import type { ResizeOptions, Sharp } from "sharp";
import type { Input, Preview, WholeStep } from "./analyzer.ts";

/** The `derived` step, for an analyzer that can give a picture of its file. The picture is never made larger. */
export function derived(quickBelow: number, pictureOf: (input: Input) => Promise<Sharp>): WholeStep {
  return {
    name: "derived",
    quickBelow,
    basis: ({ thumbnail_width, hires_size }) => [thumbnail_width, hires_size],
    async read(input): Promise<Preview[]> {
      const picture = (await pictureOf(input)).flatten({ background: "white" });
      async function render(role: Preview["role"], size: ResizeOptions) {
        const file = join(input.scratch, `${role}.jpg`);
        const resized = picture.clone().resize({ ...size, fit: "inside", withoutEnlargement: true });
        const { width, height } = await resized.jpeg({ quality: 82 }).toFile(file);
        return { role, file, width, height };
      }
      const { thumbnail_width, hires_size } = input.settings;
      return Promise.all([
        render("thumbnail", { width: thumbnail_width, height: 20 * thumbnail_width }),
        render("hires", { width: hires_size, height: hires_size }),
      ]);
    },
  };
}
