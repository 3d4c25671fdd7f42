import { stat } from "node:fs/promises";
import { NOW, type Tx } from "../catalog/database.ts";
import { type FileFeed, replaceBytes } from "../catalog/feeds.ts";
import { originalOf, updateOriginal } from "../catalog/references.ts";
import { getResource } from "../catalog/resources.ts";
import { inspect, Unreachable } from "../resources/store.ts";
import type { Services } from "./services.ts";

/** The store answers, and the file is not in it. */
export class Gone extends Error {}

/** Where a feed's bytes can be read. */
export interface Source {
  path: string;
  /** Throws unless they are still the bytes that the feed's digest names. */
  verify(): Promise<void>;
}

async function storedOriginal({ openStore }: Services, tx: Tx, feed: FileFeed) {
  const original = await originalOf(tx, feed.id);
  if (!original) throw new Gone("The feed has no original.");
  const resource = await getResource(tx, original.resource_id);
  return { original, key: resource.key, store: openStore(resource) };
}

export async function sourceOf(services: Services, tx: Tx, feed: FileFeed): Promise<Source> {
  if (feed.staged) {
    const path = services.staging.pathOf(feed.staged);
    async function verify() {
      if (!(await stat(path).catch(() => undefined))) throw new Unreachable("The staged file cannot be reached.");
    }
    return { path, verify };
  }

  const { original, key, store } = await storedOriginal(services, tx, feed);
  return {
    path: store.localPath(original.path),
    async verify() {
      if ((await store.version(original.path)) === original.version) return;
      throw new Unreachable(`The file in the store "${key}" changed while it was being read.`);
    },
  };
}

/** Catches up with what has happened to a stored file behind xixo's back. Says whether it is still there. */
export async function refreshOriginal(services: Services, tx: Tx, feed: FileFeed): Promise<boolean> {
  const { original, store } = await storedOriginal(services, tx, feed);
  const there = await inspect(store, original.path, original);
  if (!there) {
    await updateOriginal(tx, feed.id, { gone_at: original.gone_at ?? NOW });
    return false;
  }
  const changed = there.digest !== feed.digest;
  await updateOriginal(tx, feed.id, { ...there, seen_at: NOW, gone_at: null, ...(changed && { changed_at: NOW }) });
  if (changed) {
    await replaceBytes(tx, feed.id, { digest: there.digest, size: (await stat(store.localPath(original.path))).size });
  }
  return true;
}
