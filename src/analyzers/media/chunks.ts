// The pieces of a recording that a transcription model is sent.
import { join } from "node:path";
import { ffmpeg } from "../../programs/ffmpeg.ts";
import type { Input, Part } from "../analyzer.ts";
import { type Probe, streamOf } from "./probe.ts";

export interface Chunk extends Part {
  /** Its offset in the recording, in seconds. */
  start: number;
  seconds: number;
}

/** Five minutes are under 10 MB, and some servers take no more than 25. */
const CHUNK_SECONDS = 300;

/** Chunks that cover the whole sound track. They are of one length, so that the last is never a scrap of a word. */
export function audioChunks(probe: Probe): Chunk[] {
  if (!streamOf(probe, "audio")) return [];
  const count = Math.ceil(probe.duration / CHUNK_SECONDS);
  const seconds = Math.ceil(probe.duration / count);
  return Array.from({ length: count }, (_, index) => ({ number: index + 1, start: index * seconds, seconds }));
}

/** One chunk as a 16 kHz mono WAV file in the scratch folder. */
export async function chunkAsWav(
  recording: Pick<Input, "path" | "scratch" | "signal">,
  { number, start, seconds }: Chunk,
): Promise<string> {
  const file = join(recording.scratch, `chunk-${number}.wav`);
  const wav = ["-map", "0:a:0", "-map_metadata", "-1", "-ac", "1", "-ar", "16000", "-c:a", "pcm_s16le", "-bitexact"];
  await ffmpeg(recording, [...wav, file], [...(start > 0 ? ["-ss", String(start)] : []), "-t", String(seconds)]);
  return file;
}
