import type { SystemPackage } from "../src/embedded/setup/packages.ts";

export interface Bench {
  seed: number;
  /** A count at this run's scale. */
  scaled: (count: number, least?: number) => number;
  /** Whether Temporal runs under an emulator, whose CPU time swamps that of a small file. */
  emulated: boolean;
  /** A folder that is deleted when the run ends. */
  scratch: string;
}

interface Target {
  text: string;
  met: boolean;
}

/** One line of the table. */
export interface Line {
  work: string;
  figure: string;
  against?: string;
  ratio?: string;
  target?: Target;
}

export interface Row {
  name: string;
  needs?: SystemPackage[];
  /** Notes go under the table. */
  measure: (bench: Bench) => Promise<{ lines: Line[]; notes?: string[] }>;
}

export const counted = (count: number) => count.toLocaleString("en");
export const duration = (ms: number) => (ms < 1000 ? `${ms.toPrecision(3)} ms` : `${(ms / 1000).toFixed(2)} s`);
export const megabytes = (bytes: number) => `${counted(Math.round(bytes / 1e6))} MB`;

export const atLeast = (least: number, value: number): Target => ({ text: `at least ${least}×`, met: value >= least });
export const within = (most: number, value: number): Target => ({ text: `within ${most}×`, met: value <= most });

/** A time, as a multiple of another that it should stay near. */
export function slowdown(work: string, ms: number, against: string, baseMs: number, most: number): Line {
  const ratio = ms / baseMs;
  return {
    ...{ work, figure: duration(ms), against: `${against}: ${duration(baseMs)}` },
    ...{ ratio: `${ratio.toFixed(2)}× as long`, target: within(most, ratio) },
  };
}

/** A time, as a multiple of a peer's speed. */
export function speedup(work: string, ms: number, peer: string, peerMs: number, least?: number): Line {
  const ratio = peerMs / ms;
  return {
    ...{ work, figure: duration(ms), against: `${peer}: ${duration(peerMs)}` },
    ...{ ratio: `${ratio.toFixed(2)}× as fast`, target: least ? atLeast(least, ratio) : undefined },
  };
}

/** A figure for work that was not really done would mislead, so the row fails instead. */
export function expectCount(what: string, found: number, wanted: number): void {
  if (found !== wanted) throw new Error(`${what}: ${found}, where there should be ${wanted}.`);
}
