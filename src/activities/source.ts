import { NOW, type Tx } from "../catalog/database.ts";
import { type Feed, replaceBytes } from "../catalog/feeds.ts";
import { originalOf, updateOriginal } from "../catalog/references.ts";
import { forgetSteps } from "../catalog/steps.ts";
import type { AnalysisRef } from "../intake/contract.ts";
import type { Inspected } from "../intake/originals.ts";
import { type Services, whileOpen } from "./services.ts";

/** The store answers, and the file is not in it. */
export class Gone extends Error {}

/** Catches up with what has happened to a feed's original behind xixo's back. */
export async function refreshOriginal(services: Services, ref: AnalysisRef): Promise<void> {
  const { originals } = services;
  const stored = await whileOpen(services, ref, async (tx, _analysis, feed) => {
    const original = feed.staged ? undefined : await originalOf(tx, feed.id);
    return original && { original, place: await originals.placeOf(tx, original) };
  });
  if (!stored) return;

  const there = await originals.inspect(stored.place, stored.original);
  await whileOpen(services, ref, async (tx, _analysis, feed) => {
    if (there) await catchUp(tx, ref.analysisId, feed, there);
    else await updateOriginal(tx, feed.id, { gone_at: stored.original.gone_at ?? NOW });
  });
  if (!there) throw new Gone("The file is gone from its store.");
}

async function catchUp(tx: Tx, analysisId: number, feed: Feed, { version, digest, size }: Inspected) {
  await updateOriginal(tx, feed.id, { version, digest, seen_at: NOW, gone_at: null });
  if (digest === feed.digest || size === undefined) return;
  await updateOriginal(tx, feed.id, { changed_at: NOW });
  await replaceBytes(tx, feed.id, { digest, size });
  // An analysis that was reset or restored has steps already, and they describe the old bytes.
  await forgetSteps(tx, analysisId);
}
