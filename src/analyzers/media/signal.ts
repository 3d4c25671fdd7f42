import { measured, measureSound, printing, type Source } from "../../programs/ffmpeg.ts";
import { hundredths, type Probe, streamOf } from "./probe.ts";

interface Span {
  start: number;
  end: number;
}

/** A measure that silence does not have, or that was not taken, is null. */
export interface Signal {
  silent: boolean;
  loudness_lufs: number | null;
  loudness_range_lu: number | null;
  true_peak_dbfs: number | null;
  /** The median spectral centroid: how bright it sounds. */
  centroid_hz: number | null;
  /** The median spectral flatness, from 0 for a pure tone towards 1 for noise. */
  flatness: number | null;
  silent_seconds: number;
  /** The longest silent spans, in order. */
  silences: Span[];
}

const SILENCE = { decibels: -50, seconds: 1 };
const KEPT_SILENCES = 100;
/** EBU R 128 reports its own gate as the loudness of anything too quiet or too short to measure. */
const GATE_LUFS = -70;
/** The true peak takes 27 s of a core for an hour of stereo, against 6 s without it: too long for an audiobook. */
const TRUE_PEAK_SECONDS = 3 * 3600;
const WINDOW = 2048;
/** The spectrum is taken of this many windows, spread over the recording, which is plenty for a median. */
const WINDOWS = 2000;
const [CENTROID, FLATNESS] = ["aspectralstats.1.centroid", "aspectralstats.1.flatness"];

/** How a recording sounds, from one pass over it. Null when it has no sound track. */
export async function signalOf(source: Source, probe: Probe): Promise<Signal | null> {
  const audio = streamOf(probe, "audio");
  if (!audio) return null;
  const stride = Math.ceil((probe.duration * (audio.sample_rate ?? 48_000)) / WINDOW / WINDOWS) || 1;
  const truePeak = probe.duration <= TRUE_PEAK_SECONDS;
  const filters = [
    // The loudness filter refuses channels whose layout the file does not name.
    "aformat=channel_layouts=mono|stereo|5.1|7.1",
    `silencedetect=noise=${SILENCE.decibels}dB:duration=${SILENCE.seconds}`,
    `ebur128=peak=${truePeak ? "true" : "sample"}:framelog=verbose`,
    `asetnsamples=${WINDOW},aselect='not(mod(n,${stride}))',aresample,aformat=channel_layouts=mono`,
    `aspectralstats=win_size=${WINDOW}:overlap=0,${printing(CENTROID)},${printing(FLATNESS)}`,
  ];
  const output = await measureSound(source, filters);

  // ffmpeg sets its filters up more than once, and only the last summary is of the sound.
  const summary = output.stderr.split("Summary:").at(-1) ?? "";
  const figure = (name: string) => parseFloat(new RegExp(` ${name}: +(\\S+)`).exec(summary)?.[1] ?? "");
  const [loudness, peak] = [figure("I"), figure("Peak")];
  const silent = !(peak > SILENCE.decibels);
  const silences = silent ? [{ start: 0, end: probe.duration }] : silencesIn(output.stderr, probe.duration);

  function median(key: string): number | null {
    const heard = measured(output, key).filter(({ at }) => !silences.some(({ start, end }) => start <= at && at < end));
    const values = heard.map(({ value }) => value).filter(Number.isFinite);
    const middle = values.sort((a, b) => a - b)[values.length >> 1];
    return middle === undefined ? null : Number(middle.toPrecision(3));
  }

  const longest = silences.toSorted((a, b) => lengthOf(b) - lengthOf(a)).slice(0, KEPT_SILENCES);
  return {
    silent,
    loudness_lufs: loudness > GATE_LUFS ? loudness : null,
    loudness_range_lu: loudness > GATE_LUFS ? figure("LRA") : null,
    true_peak_dbfs: truePeak && Number.isFinite(peak) ? peak : null,
    centroid_hz: median(CENTROID),
    flatness: median(FLATNESS),
    silent_seconds: hundredths(silences.reduce((total, span) => total + lengthOf(span), 0)),
    silences: longest.sort((a, b) => a.start - b.start),
  };
}

const lengthOf = ({ start, end }: Span) => end - start;

function silencesIn(log: string, duration: number): Span[] {
  const moments = (edge: string) =>
    [...log.matchAll(new RegExp(`^\\[\\w*silencedetect.*\\] silence_${edge}: (\\S+)`, "gm"))].map(([, at]) =>
      hundredths(Math.max(0, Number(at))),
    );
  const ends = moments("end");
  return moments("start").map((start, index) => ({ start, end: ends[index] ?? duration }));
}
