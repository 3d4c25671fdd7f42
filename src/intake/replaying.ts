import { type AnalysisFilter, feedsAnalyzed } from "../catalog/failures.ts";
import { Refusal } from "../catalog/refusal.ts";
import { analyzeFeed } from "./opening.ts";
import type { Intake } from "./services.ts";
import { passSlots } from "./slots.ts";
import { queueInBulk } from "./syncing.ts";

const BATCH = 2000;

/** Analyzes again each feed that has a matching analysis and none open, and returns how many those were. */
export async function replayAnalyses(intake: Intake, tenantId: number, filter: AnalysisFilter): Promise<number> {
  const inTenant = intake.catalog.tenant(tenantId);
  const feeds = await inTenant((tx) => feedsAnalyzed(tx, filter));
  const files = feeds.flatMap(({ id, mime }) => (mime ? { id, mime } : []));

  let queued = 0;
  for (let at = 0; at < files.length; at += BATCH) {
    queued += await inTenant((tx) => queueInBulk(intake, tx, files.slice(at, at + BATCH), "manual"));
  }
  await passSlots(intake, tenantId);

  // Questions and addresses are few, and have no file to queue for.
  for (const { id, analysis_id } of feeds.filter(({ mime }) => !mime)) {
    try {
      await analyzeFeed(intake, tenantId, id, [], analysis_id);
      queued++;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return queued;
}
