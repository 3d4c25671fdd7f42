import type { Analyzer, Input } from "../analyzer.ts";
import { MB, requireWithin } from "../limits.ts";
import { metadata } from "../metadata.ts";
import { derived } from "../previews.ts";
import { probe, type Probe, streamOf } from "./probe.ts";
import { frameAt } from "./scenes.ts";
import { signalOf } from "./signal.ts";
import { waveform } from "./waveform.ts";

const QUICK = MB / 4;
const CONTAINERS = ["application/ogg", "application/mxf", "application/vnd.ms-asf", "application/vnd.rn-realmedia"];
/** Notes for an instrument to play, with no recorded sound. */
const SCORES = ["audio/midi", "audio/x-it", "audio/x-s3m", "audio/x-xm"];

async function readProbe(input: Input): Promise<Probe> {
  if (input.size === 0) throw new Error("The file is empty.");
  const found = await probe(input);
  const { width = 0, height = 0 } = streamOf(found, "video") ?? {};
  requireWithin("pixels", width * height);
  return found;
}

function preview(input: Input) {
  const found = input.results.probe as Probe;
  const { thumbnail_width, hires_size } = input.settings;
  // A tenth of the way in is past the black that many videos open on.
  if (streamOf(found, "video")) return frameAt(input, found.duration / 10);
  return waveform(input, found, Math.max(thumbnail_width, hires_size));
}

export const media: Analyzer = {
  name: "Media",
  claims: (mime) => (/^(audio|video)\//.test(mime) && !SCORES.includes(mime)) || CONTAINERS.includes(mime),
  steps: [
    { name: "probe", quickBelow: 50 * MB, read: readProbe },
    { ...derived(QUICK, preview), after: ["probe"] },
    metadata,
    {
      name: "signal",
      after: ["probe"],
      quickBelow: QUICK,
      read: (input) => signalOf(input, input.results.probe as Probe),
    },
  ],
};
