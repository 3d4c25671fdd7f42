// Tags as clients see them.
import { sql } from "kysely";
import type { Tx } from "./database.ts";
import type { Paging } from "./paging.ts";
import { tagKey } from "./tags.ts";

const tags = (tx: Tx) => tx.selectFrom("feeds").where("type", "=", "xixo:tag");
const COUNT =
  sql<number>`(select coalesce(sum(count), 0) from tallies where facet = 'tag' and value = feeds.id::text)`.as("count");

export const viewTag = (tx: Tx, id: number) =>
  tags(tx).select(["id", "key as name", COUNT]).where("id", "=", id).executeTakeFirstOrThrow();

/** The tags whose names hold `q`, the most used first. A page's `next` is a position in that order. */
export async function listTags(tx: Tx, q: string, { limit, after = 0 }: Paging) {
  const matching = tags(tx).where(sql<boolean>`strpos(key, ${tagKey(q)}) > 0`);
  const { total } = await matching.select(sql<number>`count(*)`.as("total")).executeTakeFirstOrThrow();
  const listed = matching.select(["id", "key as name", COUNT]).orderBy("count", "desc").orderBy("key");
  const next = after + limit < total ? after + limit : null;
  return { tags: await listed.offset(after).limit(limit).execute(), total, next };
}
