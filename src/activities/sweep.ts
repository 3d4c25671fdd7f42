// Every call to Temporal follows a commit in Postgres, and a crash can fall between the two. The sweep finds what was
// left undone and does it.
import { addressesToSchedule, recordScheduled } from "../catalog/addresses.ts";
import { type Analysis, endAnalysis, isAtWork, isOpen, updateAnalysis } from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import { WAITING } from "../catalog/deadlines.ts";
import { rulesOverdue } from "../catalog/deliveries.ts";
import { getResource, updateResource } from "../catalog/resources.ts";
import type { Run } from "../catalog/runs.ts";
import {
  forgetDiscarded,
  openRuns,
  overdueInQueue,
  schedulesToChange,
  stagedInUse,
  tenantsWaitingForSlots,
  unreferencedFiles,
  unsettledAnalyses,
} from "../catalog/unfinished.ts";
import { placeStaged } from "../intake/placement.ts";
import { passSlots } from "../intake/slots.ts";
import { finishRun } from "./runs.ts";
import { lockAnalysis, type Services, Stopped } from "./services.ts";
import { finish } from "./settling.ts";
import { checkDeadline } from "./waiting.ts";

/** An upload that is still arriving touches its file far more often. */
const ABANDONED_AFTER_MS = 10 * 60 * 1000;

const TERMINATED = { status: "cancelled", error: "its workflow was ended in Temporal" } as const;

export async function sweep(services: Services): Promise<void> {
  const { catalog, resources, logger } = services;
  function report(error: unknown) {
    if (!(error instanceof Stopped)) logger.warn({ err: error }, "the sweep left something for next time");
  }

  for (const analysis of await unsettledAnalyses(catalog)) await reconcile(services, analysis).catch(report);
  for (const run of await openRuns(catalog)) await reconcileRun(services, run).catch(report);
  for (const ref of await rulesOverdue(catalog)) await services.workflows.wakeWebhook(ref);
  for (const resource of await schedulesToChange(catalog)) {
    const record = (tx: Tx) => updateResource(tx, resource.id, { scheduled_seconds: resource.seconds });
    await services.workflows.scheduleSync(resource).then(() => catalog.asTenant(resource.tenant_id, record), report);
  }
  for (const address of await addressesToSchedule(catalog)) {
    await services.workflows.scheduleAddress(address).then(() => recordScheduled(catalog, address), report);
  }
  for (const ref of await overdueInQueue(catalog)) await checkDeadline(services, ref).catch(report);
  for (const tenantId of await tenantsWaitingForSlots(catalog)) await passSlots(services, tenantId);
  for (const { id, tenant_id, resource_id, path, in_use } of await unreferencedFiles(catalog)) {
    const store = resources.store(await catalog.asTenant(tenant_id, (tx) => getResource(tx, resource_id)));
    await (in_use ? Promise.resolve() : store.remove(path)).then(() => forgetDiscarded(catalog, id), report);
  }
}

/** Deletes the staged bytes of uploads that were cut off before their commit. */
export async function sweepStaging({ catalog, staging }: Pick<Services, "catalog" | "staging">): Promise<void> {
  const old = await staging.untouchedSince(Date.now() - ABANDONED_AFTER_MS);
  const inUse = await stagedInUse(catalog, old);
  for (const staged of old) if (!inUse.has(staged)) await staging.remove(staged);
}

async function reconcile(services: Services, analysis: Analysis): Promise<void> {
  const { workflows } = services;
  const state = await workflows.stateOf(analysis.id);
  if (state === "running") {
    if (!isAtWork(analysis)) await workflows.cancel(analysis.id);
    else if (analysis.slot === "granted") await workflows.wake(analysis.id);
  } else if (state === "missing" && isOpen(analysis)) {
    await start(services, analysis);
  } else {
    await settle(services, analysis);
  }
}

/** Its workflow never started, or Temporal has lost it. A child's is left for its parent to start. */
async function start({ catalog, workflows }: Services, analysis: Analysis): Promise<void> {
  const launch = await catalog.asTenant(analysis.tenant_id, async (tx) => {
    if (analysis.workflow === "open")
      await updateAnalysis(tx, analysis.id, { workflow: "pending", ...restart(analysis) });
    return workflows.launchOf(tx, analysis);
  });
  if (analysis.parent_id === null) await workflows.start(launch);
}

const restart = ({ slot }: Analysis) => ({ run_id: null, slot: null, machine: null, ...(slot === "held" && WAITING) });

/** Its workflow was terminated in Temporal, or it was stopped before that began. This does the workflow's last part. */
async function settle(services: Services, { tenant_id: tenantId, id: analysisId }: Analysis): Promise<void> {
  const ref = { tenantId, analysisId };

  const settled = await services.catalog.asTenant(tenantId, async (tx) => {
    const { analysis } = await lockAnalysis(tx, analysisId);
    if (analysis.workflow !== "closed") await endAnalysis(tx, analysisId, TERMINATED.status, TERMINATED.error);
    return analysis.workflow === "closed";
  });
  if (settled) return;
  await placeStaged(services, ref, { by: "default" }).finally(() => finish(services, ref, TERMINATED));
}

async function reconcileRun(services: Services, run: Run): Promise<void> {
  const state = await services.workflows.stateOfRun(run);
  if (state === "missing") await services.workflows.startRun(run);
  if (state === "closed") await finishRun(services, { tenantId: run.tenant_id, runId: run.id }, TERMINATED);
}
