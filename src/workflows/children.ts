import {
  CancellationScope,
  CancelledFailure,
  condition,
  defineSignal,
  executeChild,
  getExternalWorkflowHandle,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import type { Batch } from "../activities/children.ts";
import { ANALYSIS_WORKFLOW, type AnalysisRef, type Launch, startOptions } from "../intake/contract.ts";
import { quick } from "./activities.ts";

const childRead = defineSignal<[string]>("childRead");
// Temporal's default would terminate a child whose parent has ended, and skip its clean-up.
const AS_CHILD = { parentClosePolicy: "REQUEST_CANCEL" } as const;

/** Analyzes a feed's children, a batch at a time. A child that fails does not fail its parent. */
export async function analyzeChildren(ref: AnalysisRef, stepAside: () => Promise<unknown>): Promise<void> {
  const batch = await quick.openChildren({ ...ref, after: 0 });
  if (batch.launches.length > 0 || batch.next) await stepAside();
  await analyzeBatch(ref, batch);
}

/** A later batch. Each is a workflow of its own, since a mailbox can have more messages than one history holds. */
export async function moreChildren(ref: AnalysisRef, after: number): Promise<void> {
  await analyzeBatch(ref, await quick.openChildren({ ...ref, after }));
}

/** The next batch starts once this one has been read, and does not wait for its models. */
async function analyzeBatch(ref: AnalysisRef, { launches, next }: Batch): Promise<void> {
  const unread = new Set(launches.map(({ workflowId }) => workflowId));
  setHandler(childRead, (workflowId) => void unread.delete(workflowId));
  async function analyze(launch: Launch) {
    const args = [launch.ref, next !== undefined];
    await executeChild(ANALYSIS_WORKFLOW, { ...startOptions(launch), ...AS_CHILD, args }).catch(() => undefined);
    unread.delete(launch.workflowId);
  }

  const analyzed = Promise.all(launches.map(analyze));
  if (next) {
    await condition(() => unread.size === 0);
    await executeChild(moreChildren, { ...AS_CHILD, workflowId: next.workflowId, args: [ref, next.after] });
  }
  await analyzed;
  if (CancellationScope.current().consideredCancelled) throw new CancelledFailure("Stopped");
}

export async function tellParent(): Promise<void> {
  const { parent, workflowId } = workflowInfo();
  // A parent that has ended no longer needs to know.
  if (parent)
    await getExternalWorkflowHandle(parent.workflowId)
      .signal(childRead, workflowId)
      .catch(() => undefined);
}
