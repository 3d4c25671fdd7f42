import type { Tx } from "../catalog/database.ts";
import { getResource } from "../catalog/resources.ts";
import { endRun, getRun, type Run, updateOpenRun } from "../catalog/runs.ts";
import type { RunRef } from "../intake/contract.ts";
import { type Services, Stopped } from "./services.ts";
import type { Ending } from "./settling.ts";

/** A transaction that runs only while the run is open, under its lock. */
export function whileRunning<T>({ catalog }: Services, ref: RunRef, work: (tx: Tx, run: Run) => Promise<T>) {
  return catalog.asTenant(ref.tenantId, async (tx) => {
    const run = await updateOpenRun(tx, ref.runId, { status: "running" });
    if (!run) throw new Stopped();
    return work(tx, run);
  });
}

/** Ends a run unless it has ended, and says how it did end. */
export function finishRun({ catalog, logger }: Services, { tenantId, runId }: RunRef, ending: Ending): Promise<Ending> {
  return catalog.asTenant(tenantId, async (tx) => {
    const { kind, resource_id } = await getRun(tx, runId);
    const walked = kind === "sync" && ending.status === "failed" && resource_id && (await getResource(tx, resource_id));
    const ended = await endRun(tx, runId, ending.status, (walked && walked.away && walked.problem) || ending.error);
    if (ended && ending.status === "failed")
      logger.info({ tenantId, runId, kind, resourceId: resource_id }, "a run failed");
    return { status: (await getRun(tx, runId)).status, error: ending.error };
  });
}
