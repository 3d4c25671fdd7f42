import {
  childAnalysisOf,
  createAnalysis,
  endAnalysis,
  isOpen,
  newestAnalysisOf,
  SUPERSEDED,
} from "../catalog/analyses.ts";
import { childrenAfter, lockFeed } from "../catalog/feeds.ts";
import { hasResult } from "../catalog/steps.ts";
import { type AnalysisRef, type Launch, URGENT_LANE } from "../intake/contract.ts";
import { bulkLanes } from "../models/lanes.ts";
import { type Services, whileOpen } from "./services.ts";

const BATCH = 50;

export interface Batch {
  launches: Launch[];
  /** The child after which the next batch starts, unless this is the last. */
  next?: { after: number; workflowId: string };
}

/**
 * Opens analyses for the next batch of a feed's children, for the workflow to start. The first batch shares its
 * urgency. The rest of a mailbox is bulk work, or every later upload would wait behind it.
 */
export function openChildren(services: Services, ref: AnalysisRef & { after: number }): Promise<Batch> {
  return whileOpen(services, ref, async (tx, { id: parent_id, lane, queued_at }, feed) => {
    const batch = (await hasResult(tx, feed.id, "children")) ? await childrenAfter(tx, feed.id, ref.after, BATCH) : [];
    const laneOf = lane === URGENT_LANE && ref.after === 0 ? () => lane : await bulkLanes(tx);
    const launches: Launch[] = [];
    for (const { id: feed_id, mime } of batch) {
      await lockFeed(tx, feed_id);
      let analysis = await childAnalysisOf(tx, parent_id, feed_id);
      if (!analysis) {
        const newest = await newestAnalysisOf(tx, feed_id);
        // A person's analysis of the child serves. That of an earlier parent is about to be stopped with it.
        if (newest && isOpen(newest) && newest.parent_id === null && newest.cause !== "edge") continue;
        if (newest) await endAnalysis(tx, newest.id, "cancelled", SUPERSEDED);
        analysis = await createAnalysis(
          tx,
          { feed_id, parent_id, cause: "sync", lane: laneOf(mime ?? ""), queued_at },
          services.queueSeconds,
        );
      }
      if (analysis.workflow !== "closed") launches.push(await services.workflows.launchOf(tx, analysis));
    }
    const after = batch[BATCH - 1]?.id;
    return {
      launches,
      next: after ? { after, workflowId: `${services.workflows.idOf(parent_id)}-after-${after}` } : undefined,
    };
  });
}
