import { atLeast, duration, type Line } from "../row.ts";
import type { Cost } from "./processes.ts";

/** The ratio of wall time, and beside it that of CPU time without the Temporal server. */
export function compared(
  work: string,
  ours: Cost,
  peer: string,
  theirs: Cost,
  goal?: { least: number; byCpu: boolean },
): Line {
  const [wall, cpu] = [theirs.ms / ours.ms, theirs.cpuMs / ours.cpuMs];
  const both = ({ ms, cpuMs }: Cost) => `${duration(ms)} (CPU ${duration(cpuMs)})`;
  const target = goal && atLeast(goal.least, goal.byCpu ? cpu : wall);
  return {
    ...{ work, figure: both(ours), against: `${peer}: ${both(theirs)}` },
    ratio: `${wall.toFixed(2)}× as fast (${cpu.toFixed(2)}× by CPU without Temporal)`,
    target: target && { ...target, text: `${target.text} by ${goal.byCpu ? "CPU" : "wall time"}` },
  };
}
