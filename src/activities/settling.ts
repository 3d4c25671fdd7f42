import { abandonChildren, type Analysis, endAnalysis, isLastWord, updateAnalysis } from "../catalog/analyses.ts";
import { NOW, type Tx } from "../catalog/database.ts";
import { inferEdges } from "../catalog/edges.ts";
import { childrenAfter, contentTypeFeed, deleteChildren } from "../catalog/feeds.ts";
import { log } from "../catalog/log.ts";
import { postponeMiss } from "../catalog/missed.ts";
import { updateOriginal } from "../catalog/references.ts";
import { isMissing } from "../catalog/refusal.ts";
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

/** Connects a feed to its content type, and says what is to follow. */
export function filing(services: Services, ref: AnalysisRef): Promise<{ hasChildren: boolean; hasRules: boolean }> {
  return whileOpen(services, ref, async (tx, analysis, feed) => {
    const { mime } = asFile(feed);
    const [type, gaveChildren, [child], rules] = await Promise.all([
      contentTypeFeed(tx, mime),
      hasResult(tx, feed.id, "children"),
      childrenAfter(tx, feed.id, 0, 1),
      hasRules(tx),
    ]);
    inferEdges(tx, feed.id, "filing", [type.id]);
    // Children that earlier bytes had, when these bytes gave none.
    if (child && !gaveChildren) deleteChildren(tx, feed.id);
    log(tx, analysis.id, `filed under ${mime}`);
    return { hasChildren: child !== undefined && gaveChildren, hasRules: rules };
  });
}

/**
 * Ends the analysis unless it has ended, passes its slot on, and says how it did end.
 *
 * A run that finds its analysis closed by another run is a reset from Temporal to a point after `plan`, and has done
 * nothing. It gets no ending and starts over, unless the feed has a newer analysis.
 */
export async function finish(services: Services, ref: AnalysisRef, ending: Ending, runId?: string) {
  const { tenantId, analysisId } = ref;
  const ended = await services.catalog
    .routinely(tenantId, async (tx): Promise<Ending | undefined> => {
      const { analysis } = await lockAnalysis(tx, analysisId);
      const isReset = runId !== undefined && analysis.run_id !== null && analysis.run_id !== runId;
      if (isReset && analysis.workflow !== "closed") await updateAnalysis(tx, analysisId, { run_id: runId });
      else if (isReset && (await isLastWord(tx, analysis))) return undefined;
      return close(tx, analysis, ending);
    })
    .catch((error: unknown): Ending => {
      if (!isMissing(error)) throw error;
      return { status: "cancelled", error: "its feed is gone" };
    });
  if (ended?.status === "failed") services.logger.info({ tenantId, analysisId }, "an analysis failed");
  await passSlots(services, tenantId);
  return ended;
}

async function close(tx: Tx, { id, feed_id, cause }: Analysis, ending: Ending): Promise<Ending> {
  if (await endAnalysis(tx, id, ending.status, ending.error)) {
    await indexFeed(tx, feed_id);
    if (ending.status === "done" && cause !== "edge") updateOriginal(tx, feed_id, { analyzed_at: NOW });
  }
  abandonChildren(tx, id);
  const { status, error } = await updateAnalysis(tx, id, { slot: null, machine: null, workflow: "closed" });
  if (status === "failed" || status === "gated") await postponeMiss(tx, feed_id);
  return { status, error };
}
