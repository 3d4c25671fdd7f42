import { CancellationScope, CancelledFailure, continueAsNew, executeChild, workflowInfo } from "@temporalio/workflow";
import type { Batch } from "../activities/children.ts";
import { ANALYSIS_WORKFLOW, type AnalysisRef, type Launch, startOptions } from "../intake/contract.ts";
import { quick } from "./activities.ts";
import type { Slot } from "./slot.ts";

const LONGEST_HISTORY = 2000;
// Temporal's default would terminate a child whose parent has ended, and skip its clean-up.
const AS_CHILD = { parentClosePolicy: "REQUEST_CANCEL" } as const;

/** Analyzes a feed's children, a batch at a time. A child that fails does not fail its parent. */
export async function analyzeChildren(ref: AnalysisRef, slot: Slot): Promise<void> {
  const batch = await quick.openChildren({ ...ref, after: 0 });
  // Parents that kept their slots would leave none for their children.
  if (batch.launches.length > 0 || batch.next !== undefined) await slot.release();
  const after = await analyzeBatch(batch);
  if (after === undefined) return;
  const workflowId = `${workflowInfo().workflowId}-children`;
  await executeChild(moreChildren, { ...AS_CHILD, workflowId, args: [ref, after] });
}

/** The batches after the first. A mailbox can have more messages than one history holds, so this starts afresh. */
export async function moreChildren(ref: AnalysisRef, after: number): Promise<void> {
  if (workflowInfo().historyLength > LONGEST_HISTORY) await continueAsNew<typeof moreChildren>(ref, after);
  const next = await analyzeBatch(await quick.openChildren({ ...ref, after }));
  if (next !== undefined) await moreChildren(ref, next);
}

async function analyzeBatch({ launches, next }: Batch): Promise<number | undefined> {
  const analyze = (launch: Launch) => executeChild(ANALYSIS_WORKFLOW, { ...startOptions(launch), ...AS_CHILD });
  await Promise.allSettled(launches.map(analyze));
  if (CancellationScope.current().consideredCancelled) throw new CancelledFailure("Stopped");
  return next;
}
