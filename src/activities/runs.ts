import type { Tx } from "../catalog/database.ts";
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
export function finishRun({ catalog }: Services, { tenantId, runId }: RunRef, ending: Ending): Promise<Ending> {
  return catalog.asTenant(tenantId, async (tx) => {
    await endRun(tx, runId, ending.status, ending.error);
    const { status, error } = await getRun(tx, runId);
    return { status, error };
  });
}
