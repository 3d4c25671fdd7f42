import type { Logger } from "pino";
import type { Readers } from "../analyzers/readers/pool.ts";
import { type Analysis, getAnalysis, isOpen } from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import { type FileFeed, hasBytes, lockFeed } from "../catalog/feeds.ts";
import type { AnalysisRef } from "../intake/contract.ts";
import type { Intake } from "../intake/services.ts";

export interface Services extends Intake {
  readers: Readers;
  /** The readers' working folder. */
  scratch: string;
  slotsPerTenant: number;
  logger: Logger;
}

/** The analysis has ended, so its activities have nothing more to do. */
export class Stopped extends Error {}

/** Locks an analysis's feed, and reads the analysis as it stands under that lock. */
export async function lockAnalysis(tx: Tx, analysisId: number): Promise<{ analysis: Analysis; feed: FileFeed }> {
  const feed = await lockFeed(tx, (await getAnalysis(tx, analysisId)).feed_id);
  if (!hasBytes(feed)) throw new Stopped();
  return { analysis: await getAnalysis(tx, analysisId), feed };
}

/**
 * A transaction that runs only while the analysis is open. New bytes end the analysis under the same lock before they
 * replace the old ones, so nothing saved here can describe another version of the file.
 */
export function whileOpen<T>(
  { catalog }: Services,
  ref: AnalysisRef,
  work: (tx: Tx, analysis: Analysis, feed: FileFeed) => Promise<T>,
): Promise<T> {
  return catalog.asTenant(ref.tenantId, async (tx) => {
    const { analysis, feed } = await lockAnalysis(tx, ref.analysisId);
    if (!isOpen(analysis)) throw new Stopped();
    return work(tx, analysis, feed);
  });
}
