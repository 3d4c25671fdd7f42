import type { Logger } from "pino";
import { type Analysis, findAnalysis, getAnalysis, isAtWork } from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import { type Feed, type FileFeed, feedOf, hasBytes } from "../catalog/feeds.ts";
import type { AnalysisRef } from "../intake/contract.ts";
import type { Intake } from "../intake/services.ts";
import type { Refusals } from "../models/model.ts";

export interface Services extends Intake {
  refusals: Refusals;
  logger: Logger;
}

/** The analysis has ended, so its activities have nothing more to do. */
export class Stopped extends Error {}

/** Whether an activity's analysis went with a forgotten feed. That pulls its rows away, so it can fail in any way. */
export async function isForgotten({ catalog }: Services, ref: unknown): Promise<boolean> {
  const { tenantId, analysisId } = Object(ref) as Partial<AnalysisRef>;
  if (!tenantId || !analysisId) return false;
  return catalog.asTenant(tenantId, async (tx) => !(await findAnalysis(tx, analysisId))).catch(() => false);
}

export function asFile(feed: Feed): FileFeed {
  if (!hasBytes(feed)) throw new Stopped();
  return feed;
}

/** Locks an analysis's feed, and reads the analysis as it stands under that lock. */
export async function lockAnalysis(tx: Tx, analysisId: number): Promise<{ analysis: Analysis; feed: Feed }> {
  const [feed, analysis] = await Promise.all([feedOf(tx, analysisId, { lock: true }), getAnalysis(tx, analysisId)]);
  return { analysis, feed };
}

/**
 * A transaction that runs only while the analysis is open. New bytes end the analysis under the same lock before they
 * replace the old ones, so nothing saved here can describe another version of the file.
 */
export function whileOpen<T>(
  { catalog }: Services,
  ref: AnalysisRef,
  work: (tx: Tx, analysis: Analysis, feed: Feed) => T | Promise<T>,
): Promise<T> {
  return catalog.routinely(ref.tenantId, async (tx) => {
    const { analysis, feed } = await lockAnalysis(tx, ref.analysisId);
    if (!isAtWork(analysis)) throw new Stopped();
    return work(tx, analysis, feed);
  });
}
