import { lockFeed, replaceBytes } from "../catalog/feeds.ts";
import { originalOf, updateOriginal } from "../catalog/references.ts";
import { originalsWithoutDigest } from "../catalog/unfinished.ts";
import { Unreachable } from "../resources/source.ts";
import type { Services } from "./services.ts";

const FOR_EACH_TENANT = 20;

/** Hashes some of the originals that no analysis has reached yet, so that an upload of the same bytes is a duplicate. */
export async function fillDigests({ catalog, originals }: Services): Promise<void> {
  for (const original of await originalsWithoutDigest(catalog, FOR_EACH_TENANT)) {
    const inTenant = catalog.tenant(original.tenant_id);
    try {
      const there = await originals.inspect(await inTenant((tx) => originals.placeOf(tx, original)));
      await inTenant(async (tx) => {
        const feed = await lockFeed(tx, original.feed_id);
        const { version } = (await originalOf(tx, feed.id)) ?? {};
        if (feed.digest || there?.size === undefined || there.version !== version) return;
        updateOriginal(tx, feed.id, { digest: there.digest });
        await replaceBytes(tx, feed.id, { digest: there.digest, size: there.size });
      });
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
    }
  }
}
