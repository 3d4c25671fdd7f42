import { ffmpeg, type Source } from "../../programs/ffmpeg.ts";

interface Stream {
  /** A picture that is attached to a recording is its `cover`, and does not make it a video. */
  kind: "audio" | "video" | "cover" | "subtitle";
  codec: string;
  language?: string;
  width?: number;
  height?: number;
  frame_rate?: number;
  sample_rate?: number;
  channels?: string;
}

export interface Probe {
  /** In seconds. */
  duration: number;
  streams: Stream[];
  tags: Record<string, string>;
}

const MAX_TAGS = 200;
const MAX_TAG_LENGTH = 2000;
const PLUMBING =
  /^(\w+_brands?|minor_version|handler_name|vendor_id|duration|bps|number_of_\w+|_statistics\w+|id3v2_priv|itun[a-z]{4}$)/;

export const streamOf = ({ streams }: Pick<Probe, "streams">, kind: Stream["kind"]): Stream | undefined =>
  streams.find((stream) => stream.kind === kind);

export async function probe(source: Source): Promise<Probe> {
  const { stderr: report } = await ffmpeg(source, []);
  const [head = "", ...described] = report.split(/^ {2,4}Stream #0:/m);
  const streams = described.flatMap(streamIn);
  if (streams.length === 0) throw new Error("The file holds no sound and no picture.");

  // Ogg keeps a recording's tags on its stream.
  const tagged = /^Input #0, ogg,/m.test(head) ? described.filter((text) => /^\S+ Audio:/.test(text)) : [];
  const tags = [head.split(/^ {2}Duration:/m)[0] ?? "", ...tagged].flatMap(tagsIn).slice(0, MAX_TAGS);
  return { duration: statedDuration(head) ?? (await playedDuration(source)), streams, tags: Object.fromEntries(tags) };
}

function streamIn(text: string): Stream[] {
  const [line = ""] = text.split("\n");
  const [, language, kind, codec = ""] = /^[^(:]+(?:\((.+?)\))?: (Audio|Video|Subtitle): (\w+)/.exec(line) ?? [];
  const common = { codec, ...(language && language !== "und" && { language }) };
  if (kind === "Audio") {
    const [, rate, channels] = /, (\d+) Hz, ([^,]+)/.exec(line) ?? [];
    return [{ kind: "audio", ...common, ...(rate && { sample_rate: Number(rate), channels }) }];
  }
  if (kind !== "Video") return kind ? [{ kind: "subtitle", ...common }] : [];

  const stored = (/, (\d+)x(\d+)/.exec(line) ?? []).slice(1).map(Number);
  const [width, height] = /rotation of -?(90|270)\./.test(text) ? stored.reverse() : stored;
  if (line.includes("(attached pic)")) return [{ kind: "cover", ...common, width, height }];
  return [{ kind: "video", ...common, width, height, frame_rate: Number(/([\d.]+) fps/.exec(line)?.[1]) || undefined }];
}

function tagsIn(text: string): [string, string][] {
  // A value of several lines goes on under a blank name.
  return [...text.matchAll(/^ {4,6}(\S.*?) *: (.*(?:\n {20,22}: .*)*)/gm)]
    .map(([, name = "", value = ""]): [string, string] => [
      name.toLowerCase(),
      value
        .replace(/\n +: /g, "\n")
        .trim()
        .slice(0, MAX_TAG_LENGTH),
    ])
    .filter(([name, value]) => value && !PLUMBING.test(name));
}

/** A browser's recording states no length, and the guess for an MP3 of varying bit rate can be out by half. */
function statedDuration(head: string): number | undefined {
  const [, hours, minutes, seconds] = /^ {2}Duration: (\d+):(\d+):([\d.]+)/m.exec(head) ?? [];
  if (!seconds || head.includes("Estimating duration from bitrate")) return undefined;
  return hundredths(3600 * Number(hours) + 60 * Number(minutes) + Number(seconds));
}

async function playedDuration(source: Source): Promise<number> {
  const copy = ["-map", "0:a:0?", "-map", "0:V:0?", "-c", "copy", "-progress", "pipe:1", "-f", "null", "-"];
  const times = [...(await ffmpeg(source, copy)).stdout.matchAll(/^out_time_us=(\d+)/gm)];
  return hundredths(Number(times.at(-1)?.[1] ?? 0) / 1e6);
}

export const hundredths = (value: number): number => Math.round(100 * value) / 100;
