// The frames of a video that a vision model is shown.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Sharp } from "sharp";
import { ffmpeg } from "../../programs/ffmpeg.ts";
import type { Input } from "../analyzer.ts";
import { picture, saveJpeg } from "../pictures.ts";
import { hundredths, type Probe, streamOf } from "./probe.ts";

type Video = Pick<Input, "path" | "scratch" | "signal">;

const SCENE_SECONDS = 8;
const MAX_SCENES = 8;
/** Pixels that are not square are made so by shrinking one side, so that a frame is never enlarged. */
const SQUARE_PIXELS = "scale='iw*min(1,sar)':'ih/max(1,sar)'";

/** The middle of each of a video's equal stretches, in seconds. A recording with no video has none. */
export function sceneMoments(probe: Probe): number[] {
  if (!streamOf(probe, "video")) return [];
  const count = Math.min(MAX_SCENES, Math.ceil(probe.duration / SCENE_SECONDS) || 1);
  return Array.from({ length: count }, (_, index) => hundredths(((index + 0.5) * probe.duration) / count));
}

/** What a video shows at a moment, upright. */
export async function frameAt(video: Video, moment: number): Promise<Sharp> {
  const file = join(video.scratch, `frame-${moment}.tif`);
  const filters = `${SQUARE_PIXELS},setpts=N/TB`;
  const writing = ["-map", "0:V:0", "-vf", filters, "-r", "1", "-pix_fmt", "rgb24", "-update", "1"];
  await ffmpeg(video, [...writing, "-frames:v", "1", file], ["-ss", String(moment)]);
  // Seeking finds nothing where the sound outlasts the picture, or after the last key frame of a broadcast stream.
  if (!existsSync(file)) await ffmpeg(video, [...writing, file], ["-skip_frame", "nokey", "-t", String(moment + 1)]);
  if (!existsSync(file)) throw new Error("The video is damaged or cut short: none of its frames can be decoded.");
  return picture(file);
}

/** The frame at a moment as a JPEG file in the scratch folder, with no edge longer than `size`. */
export async function sceneFrame(video: Video, moment: number, size: number): Promise<string> {
  return saveJpeg(await frameAt(video, moment), join(video.scratch, `frame-${moment}.jpg`), size);
}
