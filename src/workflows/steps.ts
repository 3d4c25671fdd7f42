import type { PlannedStep } from "../activities/plan.ts";
import type { StepRef } from "../activities/runner.ts";
import { quickSteps, slowSteps } from "./activities.ts";
import type { Slot } from "./slot.ts";

/** Runs each step as soon as those that it comes after are saved. A long one may stop to let urgent work have the slot. */
export async function runSteps(ref: StepRef, steps: PlannedStep[], slot: Slot): Promise<void> {
  const runs = new Map<string, Promise<boolean>>();
  async function run({ name, after, quick }: PlannedStep): Promise<boolean> {
    const ready = await Promise.all(after.flatMap((earlier) => runs.get(earlier) ?? []));
    if (ready.includes(false)) return false;
    // A long step that starts out quick finds out there whether it has any parts to read.
    return Boolean((quick && (await quickSteps[name]?.(ref))) || (await slowSteps[name]?.(ref)));
  }
  for (const step of steps) runs.set(step.name, run(step));

  const saved = await Promise.all(runs.values());
  const unfinished = steps.filter((_, index) => !saved[index]).map((step) => ({ ...step, quick: false }));
  if (unfinished.length === 0) return;
  await slot.release();
  await slot.take();
  await runSteps(ref, unfinished, slot);
}
