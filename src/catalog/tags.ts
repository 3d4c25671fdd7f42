import { sql } from "kysely";
import { lock, storable, type Tx } from "./database.ts";

/** Tags ignore case, and read _ as a space. */
export const tagKey = (name: string): string =>
  storable(name)
    .normalize("NFC")
    .toLowerCase()
    .replace(/[_\s]+/g, " ")
    .trim();

const tags = (tx: Tx) => tx.selectFrom("feeds").select(["id", "key"]).where("type", "=", "xixo:tag");

export const tagsAmong = (tx: Tx, keys: string[]) =>
  tags(tx)
    .where(sql<boolean>`key = any(${keys})`)
    .execute();

/** The ids of these tags, which are made as needed. The caller files something under each before it commits. */
export async function tagFeeds(tx: Tx, keys: string[]): Promise<number[]> {
  await lock(tx, "tags");
  await sql`insert into feeds (type, key) select 'xixo:tag', unnest(${keys}::text[]) on conflict do nothing`.execute(
    tx,
  );
  return (await tagsAmong(tx, keys)).map(({ id }) => id);
}

/** Puts a tag that the tenant has in place of its singular or its plural. */
export async function asKnownTags(tx: Tx, keys: string[]): Promise<string[]> {
  const formsOf = (key: string) =>
    key.length < 5
      ? [key]
      : [key, `${key}s`, key.replace(/s$/, ""), key.replace(/y$/, "ies"), key.replace(/ies$/, "y")];
  const known = new Set((await tagsAmong(tx, keys.flatMap(formsOf))).map(({ key }) => key));
  return [...new Set(keys.map((key) => formsOf(key).find((form) => known.has(form)) ?? key))];
}

/** The tenant's tags that a text mentions, and then those that its newest feeds use most. */
export async function tagsToOffer(tx: Tx, text: string, count: number): Promise<string[]> {
  const words = tagKey(text).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const phrases = words.flatMap((_, at) => [1, 2, 3].map((length) => words.slice(at, at + length).join(" ")));
  const mentioned = await tagsAmong(tx, [...new Set(phrases)]);
  const { rows: usual } = await sql<{ key: string }>`
    select key from edges join feeds on feeds.id = other_id
    where type = 'xixo:tag' and feed_id in (select id from feeds order by id desc limit 300)
    group by key order by count(*) desc, key limit ${count}`.execute(tx);
  return [...new Set([...mentioned, ...usual].map(({ key }) => key))].slice(0, count);
}

export async function tagsOf(tx: Tx, feedId: number): Promise<string[]> {
  const filed = tx.selectFrom("edges").select("other_id").where("feed_id", "=", feedId);
  return (await tags(tx).where("id", "in", filed).orderBy("key").execute()).map(({ key }) => key);
}
