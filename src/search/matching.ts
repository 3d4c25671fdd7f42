// Which feeds hold a query's words. The index gives all of a word's passages or none, which suits a rare word. A common
// one is found sooner by reading the newest feeds until there are enough.
import { type Expression, sql, type SqlBool } from "kysely";
import type { Tx } from "../catalog/database.ts";
import { type Term, toTsquery } from "./query.ts";

export interface Lookup {
  term: Term;
  /** The passages that hold it in each feed, weightiest first. Missing when the term was too common to look up. */
  passages?: Map<number, number[]>;
}

const SAMPLE = 100;
/** A term is dense when it is in this share of passages, so that a few of a feed's will show it. */
const DENSE = 0.03;
/** The index is not asked for a dense term that is in more passages than this. */
const MOST_LOOKED_UP = 5000;
/** Except in a catalog of at most this many, where that is still quick and gives an exact total. */
const SMALL_CATALOG = 40_000;
/** Nor is it asked when rarer terms have left only this many feeds. */
const FEW_FEEDS = 200;

/** A file that is gone from where it was, and whose bytes are still somewhere, is found only there, as are its children. */
export const NOT_MOVED = sql<SqlBool>`not exists (
  select from feed_references as was
  where was.feed_id = coalesce(feeds.root_id, feeds.id) and was.gone_at is not null and exists (
    select from feeds as twin join feed_references as now on now.feed_id = twin.id
    where twin.digest = was.digest and now.role = 'original' and now.gone_at is null offset 0))`;

/** Looks up the terms that are worth it, rarest first. */
export async function lookUp(tx: Tx, terms: Term[]): Promise<Lookup[]> {
  const lookups: Lookup[] = [];
  for (const { term, share, expected } of await estimate(tx, terms)) {
    const left = candidatesOf(lookups)?.length ?? Infinity;
    const isRead = left === 0 || (share >= DENSE && (left <= FEW_FEEDS || expected > MOST_LOOKED_UP));
    lookups.push({ term, passages: isRead ? undefined : await passagesHolding(tx, term) });
  }
  return lookups;
}

/** Judges by passages from all over the tenant's catalog. Steps of the golden ratio keep in time with no pattern. */
async function estimate(tx: Tx, terms: Term[]) {
  // Under row-level security, a bound that is worked out in the comparison itself cannot use the index.
  const { rows } = await sql<{ share: number; size: number }>`
    with span as (select min(id) as first, max(id) - min(id) as size from passages),
    points as materialized (
      select first + (size * (step * 0.618034 % 1))::bigint as point from span, generate_series(1, ${SAMPLE}) as step),
    sample as materialized (
      select distinct on (id) words
      from points, lateral (select id, words from passages where id >= point order by id limit 1) as passage)
    select (select coalesce(avg((words @@ query)::int), 0)::float from sample) as share, (select size from span)
    from unnest(${terms.map(toTsquery)}::tsquery[]) with ordinality as term (query, place) order by place`.execute(tx);
  // Other tenants' passages take up ids too, so a wide span may still hold few.
  const isLarge = rows.some(({ share, size }) => share * size > MOST_LOOKED_UP) && (await hasManyPassages(tx));
  return terms
    .map((term, at) => {
      const { share = 0, size = 0 } = rows[at] ?? {};
      return { term, share, expected: isLarge ? share * size : 0 };
    })
    .sort((a, b) => a.share - b.share);
}

async function hasManyPassages(tx: Tx): Promise<boolean> {
  return (await sql`select from passages order by id offset ${SMALL_CATALOG} limit 1`.execute(tx)).rows.length > 0;
}

async function passagesHolding(tx: Tx, term: Term): Promise<Map<number, number[]>> {
  const { rows } = await sql<{ ids: number[] | null; feeds: number[] | null }>`
    select to_json(array_agg(id)) as ids, to_json(array_agg(feed_id)) as feeds
    from (select * from matching_passages(${toTsquery(term)}) order by weight collate "C", id) as held`.execute(tx);
  const byFeed = new Map<number, number[]>();
  for (const [at, id] of rows[0]?.ids?.entries() ?? []) {
    const feedId = rows[0]?.feeds?.[at] ?? 0;
    if (!byFeed.get(feedId)?.push(id)) byFeed.set(feedId, [id]);
  }
  return byFeed;
}

/** The feeds that hold all the terms that were looked up, if any was. */
function candidatesOf(lookups: Lookup[]): number[] | undefined {
  const [first, ...others] = lookups.flatMap(({ passages }) => passages ?? []);
  return first && [...first.keys()].filter((id) => others.every((passages) => passages.has(id)));
}

/** The feeds that hold every term and meet a condition, newest first: all of them, or more than `enough`. */
export async function feedsHolding(tx: Tx, lookups: Lookup[], where: Expression<SqlBool>, enough: number) {
  const candidates = candidatesOf(lookups);
  const unknown = lookups.filter(({ passages }) => !passages).map(({ term }) => toTsquery(term));
  const holds = unknown.map(
    (query) => sql`exists (select from passages where feed_id = newest.id and words @@ ${query}::tsquery offset 0)`,
  );
  const limit = candidates && unknown.length === 0 ? null : enough + 1;
  // Each `offset 0` keeps the planner to this order of work, in which it can stop early.
  const { rows } = await sql<{ ids: number[] }>`
    select to_json(array(
      select id from (
        select id from feeds where ${where} ${candidates ? sql`and id = any(${candidates})` : sql``}
        order by id desc offset 0
      ) as newest
      where ${sql.join([sql`true`, ...holds], sql` and `)} limit ${limit})) as ids`.execute(tx);
  const ids = rows[0]?.ids ?? [];
  return { ids, complete: ids.length !== limit };
}

/** Some of the feeds that hold every term in their title, path or tags. */
export async function feedsNamed(tx: Tx, terms: Term[], where: Expression<SqlBool>, most: number): Promise<number[]> {
  const { rows } = await sql<{ id: number }>`
    select id from feeds
    where id = any(array(select feeds_named(${terms.map(toTsquery).join(" & ")}, ${most}))) and ${where}`.execute(tx);
  return rows.map(({ id }) => id);
}
