import { readTags } from "../../programs/exiftool.ts";
import type { Analyzer, Input } from "../analyzer.ts";
import { MB } from "../limits.ts";
import { metadata } from "../metadata.ts";
import { derived } from "../previews.ts";
import { canMove, frameCount } from "./frames.ts";
import { ocr } from "./ocr.ts";
import { openImage, plainly } from "./opening.ts";

async function location({ path }: Input) {
  const tags = await readTags(path, ["-n", "-GPSLatitude", "-GPSLongitude"]);
  // The composite tag is EXIF's position with its hemisphere applied.
  const [latitude, longitude] = ["GPSLatitude", "GPSLongitude"].map((name) =>
    parseFloat(String(tags[`Composite:${name}`] ?? tags[`XMP:${name}`])),
  ) as [number, number];
  const onEarth = Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180;
  // Some cameras write an empty GPS block on every frame, which reads as 0, 0.
  return onEarth && (latitude !== 0 || longitude !== 0) ? { latitude, longitude } : null;
}

const frames = async (input: Input) => ({ count: await plainly(frameCount(input)) });
const previews = derived(10 * MB, openImage);

export const image: Analyzer = {
  name: "Image",
  claims: (mime) => mime.startsWith("image/"),
  steps: [
    { ...previews, read: (input) => plainly(previews.read(input)) },
    metadata,
    { name: "location", quickBelow: 50 * MB, read: location },
    { name: "frames", quickBelow: 10 * MB, only: canMove, read: frames },
    ocr,
  ],
};
