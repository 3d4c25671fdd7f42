import { condition, continueAsNew, defineSignal, setHandler, workflowInfo } from "@temporalio/workflow";
import { DELIVERY_DUE, type RuleRef } from "../intake/contract.ts";
import { outbound } from "./activities.ts";

/**
 * Sends one rule's deliveries until none is left, and sleeps between their attempts. One workflow for each delivery
 * would flood Temporal and the receiver when a rule is applied to a large catalog.
 */
export async function webhook(ref: RuleRef): Promise<void> {
  let wakes = 0;
  setHandler(defineSignal(DELIVERY_DUE), () => {
    wakes++;
  });

  while (!workflowInfo().continueAsNewSuggested) {
    const heard = wakes;
    const dueInMs = await outbound().deliver(ref);
    if (dueInMs === null && wakes === heard) return;
    if (dueInMs !== null && dueInMs > 0) await condition(() => wakes > heard, dueInMs);
  }
  await continueAsNew<typeof webhook>(ref);
}
