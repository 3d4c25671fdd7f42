import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 2 * 60 * 60 * 1000;

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The middle one of the times that `measure` gives, run one after another. */
export async function median(runs: number, measure: (run: number) => Promise<number>): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) times.push(await measure(run));
  return times.sort((a, b) => a - b)[Math.floor(runs / 2)] ?? NaN;
}

/** Pauses for a fiftieth of the time so far: a wait of three minutes asks 200 times, and is at most 2% too long. */
export async function until(holds: () => Promise<boolean>): Promise<void> {
  const start = performance.now();
  while (!(await holds())) {
    const waited = performance.now() - start;
    if (waited > PATIENCE_MS) throw new Error("The work did not end in two hours.");
    await sleep(Math.max(100, waited / 50));
  }
}
