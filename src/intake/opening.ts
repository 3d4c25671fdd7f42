import { createAnalysis, endAnalysis, getAnalysis, isOpen, newestAnalysisOf, SUPERSEDED } from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import { exchangesOf, isAsked, updateExchange } from "../catalog/exchanges.ts";
import { lockFeed } from "../catalog/feeds.ts";
import { Refusal } from "../catalog/refusal.ts";
import { reuseStep, stepsOf } from "../catalog/steps.ts";
import type { Cause } from "../catalog/tables.ts";
import { requireAnswerer } from "../models/backends.ts";
import { type AnalysisRef, URGENT_LANE } from "./contract.ts";
import type { Intake } from "./services.ts";

/**
 * Opens an analysis of a locked feed, in place of the one that is open. The row is the outbox: call `launch` after the
 * commit, and if that never happens the sweep does the same.
 */
export async function openAnalysis(
  intake: Intake,
  tx: Tx,
  feedId: number,
  why: { cause: Cause; forced?: string[]; considered?: boolean },
) {
  const { workflows } = intake;
  const earlier = await newestAnalysisOf(tx, feedId);
  const superseded = earlier && (await endAnalysis(tx, earlier.id, "cancelled", SUPERSEDED));
  // An upload queues for a slot at once, and so has usually been given one by the time that its workflow asks.
  const slot = why.cause === "upload" ? "wanted" : null;
  const analysis = await createAnalysis(tx, { feed_id: feedId, lane: URGENT_LANE, slot, ...why }, intake.queueSeconds);
  const launch = await workflows.launchOf(tx, analysis);
  return {
    id: analysis.id,
    async launch() {
      await Promise.all([workflows.start(launch), superseded && workflows.cancel(earlier.id)]);
    },
  };
}

/** Analyzes a feed again and returns the analysis's id. An open one serves, unless it is bulk work or steps are forced. */
export async function analyzeFeed(
  intake: Intake,
  tenantId: number,
  feedId: number,
  forced: string[],
  replayed?: number,
): Promise<number> {
  const opened = await intake.catalog.asTenant(tenantId, async (tx) => {
    const feed = await lockFeed(tx, feedId);
    if (feed.type === "xixo:address") await requireAnswerer(tx, "agent");
    else if (isAsked(feed)) await requireAnswerer(tx, "ask");
    else if (!feed.mime) throw new Refusal("invalid", "nothing_to_analyze", `Feed ${feedId} has no bytes to analyze.`);
    const newest = await newestAnalysisOf(tx, feedId);
    if (newest && isOpen(newest) && newest.lane === URGENT_LANE && forced.length === 0)
      return { id: newest.id, launch: undefined };
    return isAsked(feed)
      ? askAgain(intake, tx, feedId, replayed)
      : openAnalysis(intake, tx, feedId, { cause: "manual", forced });
  });
  await opened.launch?.();
  return opened.id;
}

/**
 * Asks the question of a replayed analysis again, or else the note's last. The old answer stands until the new one is
 * saved, and a replay keeps it if it was only the title that failed.
 */
async function askAgain(intake: Intake, tx: Tx, feedId: number, replayed?: number) {
  const opened = await openAnalysis(intake, tx, feedId, { cause: "ask" });
  const exchanges = await exchangesOf(tx, feedId);
  const exchange = exchanges.find(({ analysis_id }) => analysis_id === replayed) ?? exchanges.at(-1);
  if (exchange) await updateExchange(tx, exchange.id, { analysis_id: opened.id, error: null });
  if (exchange && exchange.analysis_id === replayed) {
    const saved = (await stepsOf(tx, replayed)).filter(({ error }) => !error);
    for (const step of saved) reuseStep(tx, await getAnalysis(tx, opened.id), step);
  }
  return opened;
}

/** Stops an analysis, and says whether it was still open. */
export async function cancelAnalysis({ catalog, workflows }: Intake, ref: AnalysisRef): Promise<boolean> {
  const cancelled = await catalog.asTenant(ref.tenantId, (tx) => endAnalysis(tx, ref.analysisId, "cancelled"));
  if (cancelled) await workflows.cancel(ref.analysisId);
  return cancelled;
}
