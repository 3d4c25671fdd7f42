import { childAnalysisOf, createAnalysis, isOpen, newestAnalysisOf } from "../catalog/analyses.ts";
import { childrenAfter, lockFeed } from "../catalog/feeds.ts";
import { hasResult } from "../catalog/steps.ts";
import type { AnalysisRef, Launch } from "../intake/contract.ts";
import { type Services, whileOpen } from "./services.ts";

const BATCH = 20;

export interface Batch {
  launches: Launch[];
  /** The child after which the next batch starts, unless this is the last. */
  next?: number;
}

/** Opens analyses for the next batch of a feed's children, for the workflow to start. They share its urgency. */
export function openChildren(services: Services, ref: AnalysisRef & { after: number }): Promise<Batch> {
  return whileOpen(services, ref, async (tx, { id: parent_id, lane, queued_at }, feed) => {
    const batch = (await hasResult(tx, feed.id, "children")) ? await childrenAfter(tx, feed.id, ref.after, BATCH) : [];
    const launches: Launch[] = [];
    for (const { id: feed_id } of batch) {
      await lockFeed(tx, feed_id);
      let analysis = await childAnalysisOf(tx, parent_id, feed_id);
      if (!analysis) {
        const newest = await newestAnalysisOf(tx, feed_id);
        if (newest && isOpen(newest)) continue;
        analysis = await createAnalysis(
          tx,
          { feed_id, parent_id, cause: "sync", lane, queued_at },
          services.queueSeconds,
        );
      }
      if (analysis.workflow !== "closed") launches.push(await services.workflows.launchOf(tx, analysis));
    }
    return { launches, next: batch.length === BATCH ? batch.at(-1)?.id : undefined };
  });
}
