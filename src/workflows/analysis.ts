import { ApplicationFailure, CancellationScope, CancelledFailure } from "@temporalio/workflow";
import type { AnalysisRef } from "../intake/contract.ts";
import { quick } from "./activities.ts";
import { analyzeChildren } from "./children.ts";
import { withDeadline } from "./deadline.ts";
import { endingOf } from "./ending.ts";
import { createSlot } from "./slot.ts";
import { runSteps } from "./steps.ts";

/** One reading of one feed. */
export async function analysis(ref: AnalysisRef): Promise<string> {
  const reading = await endingOf(
    withDeadline(ref, async (setDeadline) => {
      const slot = createSlot(ref, setDeadline);
      const plan = await quick.plan(ref);

      await slot.take();
      if (plan.returning) await quick.placement(ref, { settling: false });
      await runSteps({ ...ref, mime: plan.mime }, plan.steps, slot);
      await quick.filing(ref);
      if (plan.hasChildren) await analyzeChildren(ref, slot);
    }),
  );

  // However the reading ended, stopped or expired too, a file that is still staged is stored.
  const { status, error } = await CancellationScope.nonCancellable(async () => {
    const settling = await endingOf(quick.placement(ref, { settling: true }));
    return quick.finish(ref, reading.status === "done" ? settling : reading);
  });

  if (status === "failed") throw ApplicationFailure.nonRetryable(error, "AnalysisFailed");
  if (status === "cancelled" && CancellationScope.current().consideredCancelled) throw new CancelledFailure("Stopped");
  return status;
}
