import { cancellationSignal } from "@temporalio/activity";
import type { Tx } from "../catalog/database.ts";
import { Refusal } from "../catalog/refusal.ts";
import { getResource } from "../catalog/resources.ts";
import { endRun, type Run, updateOpenRun } from "../catalog/runs.ts";
import type { RunRef } from "../intake/contract.ts";
import { addDownload, fetchRequest, type Running } from "../intake/fetching.ts";
import { addSnapshot, snapshotRequest } from "../intake/snapshots.ts";
import { isWorded } from "../net/failures.ts";
import { finishRun, whileRunning } from "./runs.ts";
import { type Services, Stopped } from "./services.ts";

/** The run ends in the transaction that gives it a feed, so a second attempt finds it ended and makes none. */
async function retrieve(services: Services, ref: RunRef, work: (run: Run, running: Running) => Promise<void>) {
  async function conclude(tx: Tx, feed_id: number) {
    if (!(await updateOpenRun(tx, ref.runId, { feed_id }))) throw new Stopped();
    await endRun(tx, ref.runId, "done");
  }

  const run = await whileRunning(services, ref, (_tx, run) => Promise.resolve(run));
  try {
    await work(run, { tenantId: ref.tenantId, signal: cancellationSignal(), conclude });
  } catch (error) {
    if (!(isWorded(error) || error instanceof Refusal)) throw error;
    if (error.cause) services.logger.warn({ err: error.cause, ...ref }, "the browser failed");
    await finishRun(services, ref, { status: "failed", error: error.message });
  }
}

export const download = (services: Services, ref: RunRef) =>
  retrieve(services, ref, ({ request }, running) => addDownload(services, fetchRequest.parse(request).url, running));

export const render = (services: Services, ref: RunRef) =>
  retrieve(services, ref, async ({ request, resource_id }, running) => {
    const resource = await services.catalog.asTenant(ref.tenantId, (tx) => getResource(tx, resource_id ?? 0));
    await addSnapshot(services, resource, snapshotRequest.parse(request), running);
  });
