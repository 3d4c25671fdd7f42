// An analysis begins by catching up with what has happened to a feed's original behind xixo's back.
import { typeToReadAs } from "../analyzers/content-types.ts";
import { NOW, type Tx } from "../catalog/database.ts";
import { type Feed, replaceBytes } from "../catalog/feeds.ts";
import { originalOf, updateOriginal } from "../catalog/references.ts";
import { forgetSteps } from "../catalog/steps.ts";
import { bytesIn, bytesOfFeed } from "../intake/bytes.ts";
import type { AnalysisRef } from "../intake/contract.ts";
import type { Inspected } from "../intake/originals.ts";
import { type Services, whileOpen } from "./services.ts";

/** The store answers, and the file is not in it. */
export class Gone extends Error {}

interface Look {
  /** The content type to read the file as. */
  mime: string;
  /** What its store has, unless it is staged. */
  there?: Inspected;
}

/** Gives the look at a feed's bytes that is to be taken once the transaction has ended. */
export async function prepareLook(services: Services, ref: AnalysisRef, tx: Tx, feed: Feed, named: string) {
  const sniff = (path: string) => typeToReadAs(path, named);
  const original = feed.staged ? undefined : await originalOf(tx, feed.id);
  if (!original) {
    const withBytes = await bytesOfFeed(services, tx, feed);
    return async (): Promise<Look> => ({ mime: await withBytes(sniff) });
  }

  const place = await services.originals.placeOf(tx, original);
  return async (): Promise<Look> => {
    const there = await services.originals.inspect(place, original);
    if (there) return { there, mime: await bytesIn(services, place, there.version)(sniff) };
    await whileOpen(services, ref, (tx) => updateOriginal(tx, feed.id, { gone_at: original.gone_at ?? NOW }));
    throw new Gone("The file is gone from its store.");
  };
}

/** Gives the feed as it is now. */
export async function catchUp(tx: Tx, analysisId: number, feed: Feed, { version, digest, size }: Inspected) {
  const isChanged = digest !== feed.digest && size !== undefined;
  updateOriginal(tx, feed.id, { version, digest, seen_at: NOW, gone_at: null, ...(isChanged && { changed_at: NOW }) });
  if (!isChanged) return feed;
  // An analysis that was reset or restored has steps already, and they describe the old bytes.
  forgetSteps(tx, analysisId);
  return replaceBytes(tx, feed.id, { digest, size });
}
