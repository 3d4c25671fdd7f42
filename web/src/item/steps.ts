import type { Analysis } from "../api/client.ts";
import { isOpen } from "../api/feeds.ts";
import { between } from "../parts/wording.ts";

export interface Step {
  name: string;
  state: "done" | "cached" | "failed" | "running";
  note: string;
  /** How far a step of many parts has come, from 0 to 1. */
  share?: number;
}

/** Such as "ocr: started", "ocr: read page 3 (3 of 8)" and "transcript: part 2 of 5". */
const PROGRESS = /^(\w+): (?:started|(?:read |part ).*?(\d+) of (\d+)\)?)$/;

/** The steps that are saved, and then those that are under way, which only the log and the model's lane tell of. */
export function stepsOf(analysis: Analysis, atWork?: { step: string; model: string }): Step[] {
  const saved = Object.entries(analysis.steps).map(([name, step]): Step => {
    if ("error" in step) return { name, state: "failed", note: step.error.message };
    if (step.cached) return { name, state: "cached", note: "cached" };
    return { name, state: "done", note: between(step.started_at, step.finished_at) };
  });
  if (!isOpen(analysis)) return saved;

  const running = new Map<string, Step>();
  if (atWork) running.set(atWork.step, { name: atWork.step, state: "running", note: `with ${atWork.model}` });
  for (const line of analysis.log) {
    const [, name, done, all] = PROGRESS.exec(line) ?? [];
    const parts = done && all && { note: `${done} of ${all}`, share: Number(done) / Number(all) };
    if (name) running.set(name, { name, state: "running", note: "running", ...running.get(name), ...parts });
  }
  return [...saved, ...[...running.values()].filter(({ name }) => !(name in analysis.steps))];
}
