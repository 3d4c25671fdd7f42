import { join } from "node:path";
import { readTags } from "../../programs/exiftool.ts";
import { saveJpeg } from "../pictures.ts";
import { type ImageFile, openImage, plainly } from "./opening.ts";

export const canMove = (mime: string): boolean => ["image/gif", "image/webp", "image/apng"].includes(mime);

export async function pageCount(file: ImageFile): Promise<number> {
  return (await (await openImage(file)).metadata()).pages ?? 1;
}

export async function frameCount(file: ImageFile): Promise<number> {
  if (file.mime !== "image/apng") return canMove(file.mime) ? pageCount(file) : 1;
  return Number((await readTags(file.path, ["-AnimationFrames"]))["PNG:AnimationFrames"] ?? 1);
}

/**
 * What a vision model is shown: up to `count` frames spread evenly over an animation, in order, or the one picture
 * of a still. Each is an upright JPEG file in the scratch folder, with no edge longer than `size`.
 */
export function imageFrames(file: ImageFile, { count, size }: { count: number; size: number }): Promise<string[]> {
  async function save() {
    const total = await frameCount(file);
    const taken = Math.min(count, total);
    const files = [];
    for (let index = 0; index < taken; index++) {
      const frame = Math.floor(((index + 0.5) * total) / taken);
      files.push(await saveJpeg(await openImage(file, frame), join(file.scratch, `frame-${frame}.jpg`), size));
    }
    return files;
  }
  return plainly(save());
}
