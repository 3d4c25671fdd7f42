import { sql } from "kysely";
import { lock, storable, type Tx } from "./database.ts";

/** Tags ignore case, and read _ as a space. */
export const tagKey = (name: string): string =>
  storable(name)
    .normalize("NFC")
    .toLowerCase()
    .replace(/[_\s]+/g, " ")
    .trim();

const MAX_TAG = 100;

/** A tag of dots could not be named in a URL, where it would lead to its feed instead. */
export const isUsableTag = (key: string) => /[^.]/.test(key) && key.length <= MAX_TAG;
export const UNUSABLE_TAG = `A tag has from 1 to ${MAX_TAG} characters, and not only dots.`;

/** Comes after any feed's lock, and before any edge to a tag is changed. In that order nothing deadlocks. */
export const lockTags = (tx: Tx) => lock(tx, "tags");

const tags = (tx: Tx) => tx.selectFrom("feeds").select(["id", "key"]).where("type", "=", "xixo:tag");

export const tagsAmong = (tx: Tx, keys: string[]) =>
  tags(tx)
    .where(sql<boolean>`key = any(${keys})`)
    .execute();

async function aliasesAmong(tx: Tx, keys: string[]): Promise<Map<string, string>> {
  const { rows } = await sql<{ key: string; becomes: string }>`
    select key, becomes from tag_aliases where key = any(${keys})`.execute(tx);
  return new Map(rows.map(({ key, becomes }) => [key, becomes]));
}

/** What these tags are called now, after a person's renaming and merging. */
async function presentNames(tx: Tx, keys: string[]): Promise<string[]> {
  const aliases = await aliasesAmong(tx, keys);
  return keys.map((key) => aliases.get(key) ?? key);
}

/** A person who gives a tag's old name means that name, so it stops standing for the new one. */
export async function reclaimNames(tx: Tx, names: string[]): Promise<void> {
  await lockTags(tx);
  await sql`delete from tag_aliases where key = any(${names.map(tagKey)})`.execute(tx);
}

/** The ids of these tags, which are made as needed. The caller files something under each before it commits. */
export async function tagFeeds(tx: Tx, given: string[]): Promise<number[]> {
  await lockTags(tx);
  const keys = await presentNames(tx, given);
  await sql`insert into feeds (type, key) select 'xixo:tag', unnest(${keys}::text[]) on conflict do nothing`.execute(
    tx,
  );
  return (await tagsAmong(tx, keys)).map(({ id }) => id);
}

/** Puts a tag that the tenant has, or has renamed, in place of its singular or its plural. */
export async function asKnownTags(tx: Tx, keys: string[]): Promise<string[]> {
  const formsOf = (key: string) =>
    key.length < 5
      ? [key]
      : [key, `${key}s`, key.replace(/s$/, ""), key.replace(/y$/, "ies"), key.replace(/ies$/, "y")];
  const forms = keys.flatMap(formsOf);
  const present = (await tagsAmong(tx, forms)).map(({ key }) => key);
  const known = new Set([...present, ...(await aliasesAmong(tx, forms)).keys()]);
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
