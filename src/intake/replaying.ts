import { sql } from "kysely";
import { endAnalysis, OPEN } from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import { type AnalysisFilter, analysesMatching } from "../catalog/failures.ts";
import { Refusal } from "../catalog/refusal.ts";
import { analyzeFeed } from "./opening.ts";
import type { Intake } from "./services.ts";
import { passSlots } from "./slots.ts";
import { queueInBulk } from "./syncing.ts";

const BATCH = 2000;

/** Analyzes again each feed that has a matching analysis and none open, and returns how many those were. */
export async function replayAnalyses(intake: Intake, tenantId: number, filter: AnalysisFilter): Promise<number> {
  const inTenant = intake.catalog.tenant(tenantId);
  const feeds = await inTenant((tx) => feedsMatching(tx, filter));
  const files = feeds.flatMap(({ id, mime }) => (mime ? { id, mime } : []));

  let queued = 0;
  for (let at = 0; at < files.length; at += BATCH) {
    const batch = files.slice(at, at + BATCH);
    queued += await inTenant(async (tx) => {
      await endEdgeAnalyses(tx, batch);
      return queueInBulk(intake, tx, batch, "manual");
    });
  }
  await passSlots(intake, tenantId);

  // Questions and addresses are few, and have no file to queue for.
  for (const { id } of feeds.filter(({ mime }) => !mime)) {
    try {
      await analyzeFeed(intake, tenantId, id, []);
      queued++;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return queued;
}

async function feedsMatching(tx: Tx, filter: AnalysisFilter) {
  const { rows } = await sql<{ id: number; mime: string | null }>`
    select feeds.id, case when not bool_or(cause = 'ask') then mime end as mime
    from analyses join feeds on feeds.id = feed_id where ${analysesMatching(filter)}
    group by feeds.id order by feeds.id`.execute(tx);
  return rows;
}

/** One that waits to follow an edge would keep its feed from being read. The sweep cancels its workflow. */
async function endEdgeAnalyses(tx: Tx, feeds: { id: number }[]): Promise<void> {
  const { rows } = await sql<{ id: number }>`
    select id from analyses where feed_id = any(${feeds.map(({ id }) => id)}) and cause = 'edge' and status = any(${OPEN})
  `.execute(tx);
  for (const { id } of rows) await endAnalysis(tx, id, "cancelled", "superseded by a newer analysis");
}
