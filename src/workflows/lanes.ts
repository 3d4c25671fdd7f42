import type { StepRef } from "../activities/runner.ts";
import { inLane, quick } from "./activities.ts";

/** Queues for each model that the analysis has something to ask: its descriptions first, then the agent's turns. */
export async function consultModels(ref: StepRef, stepAside?: () => Promise<unknown>): Promise<void> {
  for (let next = await quick.joinLane(ref); next; next = await quick.joinLane(ref)) {
    await stepAside?.();
    await inLane(next)[next.name]?.(ref);
  }
}
