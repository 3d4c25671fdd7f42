import { activityInfo } from "@temporalio/activity";
import { abandonChildren, endAnalysis, findAnalysis, isLastWord, updateAnalysis } from "../catalog/analyses.ts";
import { NOW } from "../catalog/database.ts";
import { inferEdges } from "../catalog/edges.ts";
import { contentTypeFeed, deleteChildren } from "../catalog/feeds.ts";
import { log } from "../catalog/log.ts";
import { postponeMiss } from "../catalog/missed.ts";
import { updateOriginal } from "../catalog/references.ts";
import { hasRules } from "../catalog/rules.ts";
import { hasResult } from "../catalog/steps.ts";
import type { Status } from "../catalog/tables.ts";
import type { AnalysisRef } from "../intake/contract.ts";
import { passSlots } from "../intake/slots.ts";
import { indexFeed } from "../search/indexing.ts";
import { asFile, lockAnalysis, type Services, whileOpen } from "./services.ts";

export interface Ending {
  status: Status;
  error: string | null;
}

/** Connects a feed to its content type, and says whether any rule is to follow. */
export function filing(services: Services, ref: AnalysisRef): Promise<{ hasRules: boolean }> {
  return whileOpen(services, ref, async (tx, analysis, feed) => {
    const { mime } = asFile(feed);
    await inferEdges(tx, feed.id, "filing", [(await contentTypeFeed(tx, mime)).id]);
    // Children that earlier bytes had, when these bytes gave none.
    if (!(await hasResult(tx, feed.id, "children"))) await deleteChildren(tx, feed.id);
    await log(tx, analysis.id, `filed under ${mime}`);
    return { hasRules: await hasRules(tx) };
  });
}

/** Ends the analysis unless it has ended, passes its slot on, and says how it did end. */
export async function finish(services: Services, ref: AnalysisRef, ending: Ending): Promise<Ending> {
  const { catalog } = services;
  const { tenantId, analysisId } = ref;
  const { status, error } = await catalog.asTenant(tenantId, async (tx): Promise<Ending> => {
    if (!(await findAnalysis(tx, analysisId))) return { status: "cancelled", error: "its feed is gone" };
    const { analysis, feed } = await lockAnalysis(tx, analysisId);
    if (await endAnalysis(tx, analysisId, ending.status, ending.error)) {
      await indexFeed(tx, feed.id);
      if (ending.status === "done" && analysis.cause !== "edge")
        await updateOriginal(tx, feed.id, { analyzed_at: NOW });
    }
    await abandonChildren(tx, analysisId);
    const ended = await updateAnalysis(tx, analysisId, { slot: null, machine: null, workflow: "closed" });
    if (ended.status === "failed" || ended.status === "gated") await postponeMiss(tx, feed.id);
    return ended;
  });
  if (status === "failed") services.logger.info({ tenantId, analysisId }, "an analysis failed");
  await passSlots(services, tenantId);
  return { status, error };
}

/**
 * A workflow's last activity. A run that finds its analysis closed by another run is a reset from Temporal to a point
 * after `plan`, and has done nothing. It is told to start over, unless the feed has a newer analysis.
 */
export async function finishOrStartOver(services: Services, ref: AnalysisRef, ending: Ending) {
  const run_id = activityInfo().workflowExecution?.runId;
  const isReset = await services.catalog.asTenant(ref.tenantId, async (tx) => {
    const analysis = await findAnalysis(tx, ref.analysisId);
    if (!analysis?.run_id || analysis.run_id === run_id) return false;
    if (analysis.workflow === "closed") return isLastWord(tx, analysis);
    await updateAnalysis(tx, analysis.id, { run_id });
    return false;
  });
  return isReset ? undefined : finish(services, ref, ending);
}
