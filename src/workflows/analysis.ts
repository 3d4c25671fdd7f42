import { CancellationScope, continueAsNew, sleep } from "@temporalio/workflow";
import type { Plan } from "../activities/plan.ts";
import type { AnalysisRef } from "../intake/contract.ts";
import { quick, slow } from "./activities.ts";
import { analyzeChildren, tellParent } from "./children.ts";
import { withDeadline } from "./deadline.ts";
import { conclude, endingOf } from "./ending.ts";
import { consultModels } from "./lanes.ts";
import { createSlot, type Slot } from "./slot.ts";
import { runSteps } from "./steps.ts";

/** One analysis of one feed. A child may be asked to say when it has been read, for its parent's next batch to start. */
export async function analysis(ref: AnalysisRef, tellsParent = false): Promise<string> {
  let mayBeStaged = true;
  const working = await endingOf(
    withDeadline(ref, async (setDeadline) => {
      const slot = createSlot(ref, setDeadline);
      const plan = await quick.plan(ref);
      mayBeStaged = plan.kind !== "file" || plan.staged;
      if (plan.kind === "file") await read(ref, plan, slot, tellsParent);
      if (plan.kind === "prompt") await consultModels({ ...ref, mime: "" });
      if (plan.kind === "edge") await sleep(Math.max(1, plan.waitMs));
    }),
  );

  // However that ended, stopped or expired too, a file that is still staged is stored.
  const ended = await CancellationScope.nonCancellable(async () => {
    const settling = mayBeStaged ? await endingOf(quick.placement(ref, { by: "default" })) : working;
    return quick.finish(ref, working.status === "done" ? settling : working);
  });
  return ended ? conclude(ended) : continueAsNew<typeof analysis>(ref);
}

async function read(ref: AnalysisRef, plan: Plan, slot: Slot, tellsParent: boolean): Promise<void> {
  const file = { ...ref, mime: plan.mime };
  await slot.take();
  if (plan.returning) await quick.placement(ref, { by: "return" });
  await runSteps(file, plan.steps, slot);
  if (plan.hasPlaces && (await quick.planPlace(ref))) await slow.place(ref);
  const { hasChildren, hasRules } = await quick.filing(ref);

  // An analysis that kept its slot while it waits would leave none for its children, or for the files behind it.
  let stepping: Promise<unknown> | undefined;
  const stepAside = () => (stepping ??= Promise.all([slot.release(), tellsParent && tellParent()]));
  await Promise.all([
    hasChildren && analyzeChildren(ref, stepAside),
    plan.hasBackend && consultModels(file, stepAside),
  ]);
  // One that has waited looks again, since the first rule may have been made in the meantime.
  if (hasRules || stepping) await quick.rules(ref);
}
