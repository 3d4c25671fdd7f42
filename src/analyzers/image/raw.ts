import type { Sharp } from "sharp";
import { readEmbedded, readTags } from "../../programs/exiftool.ts";
import { picture } from "../pictures.ts";

const PREVIEWS = ["JpgFromRaw", "PreviewImage", "OtherImage", "PreviewTIFF", "ThumbnailImage", "ThumbnailTIFF"];
/** Clockwise degrees for each EXIF orientation that a camera writes. */
const TURNS: Partial<Record<string, number>> = { 3: 180, 6: 90, 8: 270 };

/** The largest picture that the camera put in a raw photo, upright, if there is one that can be opened. */
export async function embeddedPreview(path: string): Promise<Sharp | undefined> {
  const tags = await readTags(path, ["-n", "-Orientation", ...PREVIEWS.map((name) => `-${name}`)]);
  const previews = Object.entries(tags)
    .map(([key, value]) => ({ key, bytes: Number(/^\(Binary data (\d+)/.exec(String(value))?.[1]) }))
    .filter(({ bytes }) => bytes > 0)
    .sort((a, b) => b.bytes - a.bytes);

  for (const { key } of previews) {
    try {
      const preview = await picture(await readEmbedded(path, key.replace(/^.*:/, "")));
      await preview.metadata();
      // A preview lies as the sensor did. Some repeat the photo's orientation, which must not be applied twice.
      return preview.rotate(TURNS[String(tags["EXIF:Orientation"])] ?? 0);
    } catch {
      // Editors strip a preview and leave its tag behind. A smaller one may still be there.
    }
  }
  return undefined;
}
