import { type Insertable, type Selectable, sql, type Updateable } from "kysely";
import { NOW, type Tx } from "./database.ts";
import { notFound } from "./refusal.ts";
import type { Tables } from "./tables.ts";

export type Feed = Selectable<Tables["feeds"]>;

/** A feed that has bytes. */
export type FileFeed = Feed & { mime: string; digest: string; size: number };

export const hasBytes = (feed: Feed): feed is FileFeed => feed.digest !== null;

const feeds = (tx: Tx) => tx.selectFrom("feeds").selectAll();

export async function getFeed(tx: Tx, id: number): Promise<Feed> {
  return (await feeds(tx).where("id", "=", id).executeTakeFirst()) ?? notFound(`feed ${id}`);
}

/** Whatever changes a feed's bytes, results or analyses takes this lock first. */
export async function lockFeed(tx: Tx, id: number): Promise<Feed> {
  return (await feeds(tx).where("id", "=", id).forNoKeyUpdate().executeTakeFirst()) ?? notFound(`feed ${id}`);
}

/** The feed of an analysis. It is asked for at once, so a statement that follows in the same round trip has its lock. */
export async function feedOf(tx: Tx, analysisId: number, { lock = false } = {}): Promise<Feed> {
  const [feed] = await tx.send(sql<Feed>`
    select * from feeds where id = (select feed_id from analyses where id = ${analysisId})
    ${sql.raw(lock ? "for no key update" : "")}`);
  return feed ?? notFound(`analysis ${analysisId}`);
}

/** In the order of their ids, so that two who lock the same feeds cannot deadlock. */
export const lockFeeds = (tx: Tx, ids: number[]) =>
  feeds(tx)
    .where(sql<boolean>`id = any(${ids})`)
    .orderBy("id")
    .forNoKeyUpdate()
    .execute();

export const lockFeedAt = (tx: Tx, path: string) =>
  feeds(tx).where("path", "=", path).forNoKeyUpdate().executeTakeFirst();

export const topLevelFeedsWith = (tx: Tx, digest: string) =>
  feeds(tx).where("digest", "=", digest).where("parent_id", "is", null).orderBy("id").execute();

export const childrenOf = (tx: Tx, id: number) => feeds(tx).where("parent_id", "=", id).orderBy("id").execute();

export const childrenAfter = (tx: Tx, id: number, after: number, limit: number) =>
  feeds(tx).where("parent_id", "=", id).where("id", ">", after).orderBy("id").limit(limit).execute();

export const createFeed = (tx: Tx, feed: Insertable<Tables["feeds"]>) =>
  tx.insertInto("feeds").values(feed).returningAll().executeTakeFirstOrThrow();

export const updateFeed = (tx: Tx, id: number, changes: Updateable<Tables["feeds"]>) =>
  tx.updateTable("feeds").set(changes).where("id", "=", id).returningAll().executeTakeFirstOrThrow();

/** Gives a feed new bytes, and lets go of everything that described the old ones. */
export function replaceBytes(tx: Tx, id: number, bytes: { digest: string; size: number; staged?: string }) {
  void tx.send(sql`
    with steps as (delete from feed_steps where feed_id = ${id}),
      text as (delete from passages where feed_id = ${id} and result_id is not null)
    delete from feed_references where feed_id = ${id} and role <> 'original'`);
  return tx
    .updateTable("feeds")
    .set({ ...bytes, changed_at: NOW })
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirstOrThrow();
}

export function deleteChildren(tx: Tx, parentId: number, except: number[] = []): void {
  void tx.send(
    tx
      .deleteFrom("feeds")
      .where("parent_id", "=", parentId)
      .where(sql<boolean>`id <> all(${except})`),
  );
}

/** The one feed that stands for a content type, made when it is first needed. */
export async function contentTypeFeed(tx: Tx, mime: string): Promise<Feed> {
  const existing = feeds(tx).where("type", "=", "xixo:mime").where("key", "=", mime);
  const create = tx
    .insertInto("feeds")
    .values({ type: "xixo:mime", key: mime })
    .onConflict((conflict) => conflict.doNothing())
    .returningAll();
  return (await existing.executeTakeFirst()) ?? (await create.executeTakeFirst()) ?? existing.executeTakeFirstOrThrow();
}
