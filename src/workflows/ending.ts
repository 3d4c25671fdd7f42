import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  ChildWorkflowFailure,
  isCancellation,
} from "@temporalio/workflow";
import type { Ending } from "../activities/settling.ts";
import { STOPPED } from "../intake/contract.ts";

/** The status that an analysis would end with, if this work were all of it. */
export async function endingOf(work: Promise<unknown>): Promise<Ending> {
  try {
    await work;
    return { status: "done", error: null };
  } catch (error) {
    let cause = error;
    while (cause instanceof ActivityFailure || cause instanceof ChildWorkflowFailure) cause = cause.cause;
    if (isCancellation(error) || (cause instanceof ApplicationFailure && cause.type === STOPPED)) {
      return { status: "cancelled", error: null };
    }
    return { status: "failed", error: cause instanceof Error ? cause.message : String(cause) };
  }
}

/** Ends a workflow as its row has ended, so that a failed analysis is a failed workflow. */
export function conclude({ status, error }: Ending): string {
  if (status === "failed") throw ApplicationFailure.nonRetryable(error, "Failed");
  if (status === "cancelled" && CancellationScope.current().consideredCancelled) throw new CancelledFailure("Stopped");
  return status;
}
