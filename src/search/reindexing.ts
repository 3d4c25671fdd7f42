import type { InTenant, Tx } from "../catalog/database.ts";
import { connectedTo } from "../catalog/edges.ts";
import { lockFeed, updateFeed } from "../catalog/feeds.ts";
import { Refusal } from "../catalog/refusal.ts";
import { markStale, takeStale } from "../catalog/stale.ts";
import { indexFeed } from "./indexing.ts";

/** How many stale feeds a request indexes before it answers. The workers do the rest. */
const IN_A_REQUEST = 100;

/** Indexes stale feeds, each in a transaction of its own so that no lock is held for long or beside another. */
export async function indexStale(inTenant: InTenant, most = IN_A_REQUEST): Promise<void> {
  async function next(tx: Tx) {
    const stale = await takeStale(tx);
    if (stale?.feed_id) await indexFeed(tx, stale.feed_id);
    return stale;
  }
  for (let done = 0; done < most && (await inTenant(next));) done++;
}

/** With no title, a feed goes by its key. */
export async function retitleFeed(tx: Tx, id: number, title: string | null): Promise<void> {
  const { type } = await lockFeed(tx, id);
  if (type === "xixo:tag" || type === "xixo:mime") {
    throw new Refusal(
      "invalid",
      "cannot_rename",
      "A tag or a content type has no title. PATCH /tags/:tag renames a tag.",
    );
  }
  await updateFeed(tx, id, { title });
  await indexFeed(tx, id);
  await markStale(tx, connectedTo(tx, [id]));
}
