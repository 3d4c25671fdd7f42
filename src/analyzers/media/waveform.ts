import type { Sharp } from "sharp";
import { measured, measureSound, printing, type Source } from "../../programs/ffmpeg.ts";
import { picture } from "../pictures.ts";
import { type Probe, streamOf } from "./probe.ts";

const BARS = 150;
const HEIGHT = BARS / 3;
/** A quiet recording is drawn as tall as a loud one, unless even its peak is below this. */
const FAINT = 0.01;
const PEAK = "astats.Overall.Peak_level";

/** A picture of a recording's peaks. ffmpeg's own `showwavespic` holds every sample in memory until the end. */
export async function waveform(source: Source, probe: Probe, width: number): Promise<Sharp> {
  const samples = Math.ceil((probe.duration * (streamOf(probe, "audio")?.sample_rate ?? 48_000)) / BARS);
  const filters = [
    `aformat=sample_fmts=s16,asetnsamples=${Math.max(samples, 16)}:pad=0`,
    `astats=metadata=1:reset=1:measure_perchannel=none:measure_overall=Peak_level,${printing(PEAK)}`,
  ];
  const output = await measureSound(source, filters);
  const peaks = measured(output, PEAK).map(({ value }) => 10 ** (value / 20) || 0);

  const loudest = peaks.reduce((a, b) => Math.max(a, b), FAINT);
  const step = BARS / peaks.length;
  const bars = peaks.map((peak, index) => {
    const length = Math.max(0.3, (0.9 * HEIGHT * peak) / loudest);
    return `M${(index + 0.5) * step} ${(HEIGHT - length) / 2}v${length}`;
  });
  const size = `width="${width}" height="${Math.ceil(width / 3)}" viewBox="0 0 ${BARS} ${HEIGHT}"`;
  const path = `<path d="${bars.join("")}" stroke="#35608f" stroke-width="${0.7 * step}"/>`;
  return picture(Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" ${size}>${path}</svg>`));
}
