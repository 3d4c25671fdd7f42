// The pieces of a file that a model is sent.
import type { Input } from "./analyzer.ts";
import { imageFrames } from "./image/frames.ts";
import { type Chunk, chunkAsWav } from "./media/chunks.ts";
import { sceneFrame } from "./media/scenes.ts";

export type Sample = { of: "sound"; chunk: Chunk } | { of: "scene"; at: number } | { of: "frames"; count: number };

/** Writes a WAV file, or JPEG files, to the scratch folder. */
export async function takeSample(input: Input, sample: Sample): Promise<string[]> {
  const size = input.settings.hires_size;
  if (sample.of === "sound") return [await chunkAsWav(input, sample.chunk)];
  if (sample.of === "scene") return [await sceneFrame(input, sample.at, size)];
  return imageFrames(input, { count: sample.count, size });
}
