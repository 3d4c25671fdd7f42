import { CancellationScope, CancelledFailure, executeChild } from "@temporalio/workflow";
import type { Batch } from "../activities/children.ts";
import { ANALYSIS_WORKFLOW, type AnalysisRef, type Launch, startOptions } from "../intake/contract.ts";
import { quick } from "./activities.ts";
import type { Slot } from "./slot.ts";

/** Analyzes a feed's children, a batch at a time. A child that fails does not fail its parent. */
export async function analyzeChildren(ref: AnalysisRef, slot: Slot): Promise<void> {
  let after: number | undefined = 0;
  while (after !== undefined) {
    const batch: Batch = await quick.openChildren({ ...ref, after });
    // Parents that kept their slots would leave none for their children.
    if (batch.launches.length > 0) await slot.release();
    await Promise.allSettled(batch.launches.map(analyzeChild));
    if (CancellationScope.current().consideredCancelled) throw new CancelledFailure("Stopped");
    after = batch.next;
  }
}

// Temporal's default would terminate a child whose parent has ended, and skip its clean-up.
const analyzeChild = (launch: Launch) =>
  executeChild(ANALYSIS_WORKFLOW, { ...startOptions(launch), parentClosePolicy: "REQUEST_CANCEL" });
