import { type Expression, sql, type SqlBool } from "kysely";
import type { Tx } from "../catalog/database.ts";
import { type FeedFilter, filtering } from "../catalog/feed-filters.ts";
import { DATE, TAGS } from "../catalog/feed-views.ts";
import type { Paging } from "../catalog/paging.ts";
import type { FeedType } from "../catalog/tables.ts";
import { fuse } from "./fusion.ts";
import { feedsHolding, feedsNamed, type Lookup, lookUp, NOT_MOVED } from "./matching.ts";
import { parseQuery, type Term, toTsquery } from "./query.ts";
import { bestPassages, scoresOf } from "./ranking.ts";
import { snippetOf } from "./snippets.ts";

interface Hit {
  feed_id: number;
  type: FeedType;
  key: string;
  title: string;
  mime: string | null;
  date: string;
  tags: string[];
  thumbnail_id: number | null;
  body: string | null;
  page: number | null;
  label: string | null;
}

/** Matches are ranked this many at a time, newest first, which bounds the work for a word that is everywhere. */
const ROUND = 500;
/** So that an old feed with the word in its name is not left for a later round. */
const MOST_NAMED = 250;
const MOST_BY_MEANING = 20;

/**
 * The feeds that hold every word of a query, and those of the passages that are `nearest` to it in meaning, best first.
 * `after` is how many to pass over.
 */
export async function search(tx: Tx, query: string, filter: FeedFilter, paging: Paging, nearest: number[] = []) {
  const { limit, after = 0 } = paging;
  const terms = parseQuery(query);
  if (terms.length === 0) return { results: [], total: 0, exact: true, next: null };
  const where = sql<SqlBool>`${(await filtering(tx, filter)).where} and ${NOT_MOVED}`;
  const lookups = await lookUp(tx, terms);
  const { ids, complete } = await feedsHolding(tx, lookups, where, Math.ceil((after + limit) / ROUND) * ROUND);
  const meant = await feedsMeant(tx, nearest, where);

  const named = ids.length > ROUND ? await feedsNamed(tx, terms, where, MOST_NAMED) : [];
  const found = [...new Set([...meant.keys(), ...named, ...ids])];
  const skipped = after - (after % ROUND);
  const ranked = [];
  for (let start = skipped; start < Math.min(after + limit, found.length); start += ROUND) {
    const round = found.slice(start, start + ROUND);
    const byWords = await rank(tx, lookups, await withWords(tx, lookups, round, [...meant.keys()]));
    ranked.push(...fuse(byWords, start === 0 ? [...meant.keys()] : []));
  }

  const shown = ranked.slice(after - skipped, after - skipped + limit);
  const passages = new Map([...meant, ...(await bestPassages(tx, lookups, shown))]);
  const results = await resultsFor(tx, shown, passages, terms);
  return { results, total: found.length, exact: complete, next: after + limit < found.length ? after + limit : null };
}

/** The feeds of some passages that meet a condition, in order, each with the first of its passages. */
export async function feedsMeant(tx: Tx, passageIds: number[], where: Expression<SqlBool>) {
  const meant = new Map<number, number>();
  if (passageIds.length === 0) return meant;
  const { rows } = await sql<{ id: number; feed_id: number }>`
    select passages.id, feed_id from passages join feeds on feeds.id = feed_id
    where passages.id = any(${passageIds}) and ${where}
    order by array_position(${passageIds}::bigint[], passages.id)`.execute(tx);
  for (const { id, feed_id } of rows) if (!meant.has(feed_id) && meant.size < MOST_BY_MEANING) meant.set(feed_id, id);
  return meant;
}

/** Leaves out of a round the feeds that are in it for their meaning alone. */
async function withWords(tx: Tx, lookups: Lookup[], round: number[], meant: number[]): Promise<number[]> {
  if (meant.length === 0) return round;
  const { ids } = await feedsHolding(tx, lookups, sql`id = any(${meant})`, meant.length);
  return round.filter((id) => ids.includes(id) || !meant.includes(id));
}

async function rank(tx: Tx, lookups: Lookup[], feedIds: number[]): Promise<number[]> {
  const scores = await scoresOf(tx, lookups, feedIds);
  return feedIds.toSorted((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0) || b - a);
}

/** A feed that matched by its name shows the start of its summary or its text, and failing those that name. */
async function resultsFor(tx: Tx, feedIds: number[], passages: Map<number, number>, terms: Term[]) {
  const { rows } = await sql<Hit>`
    select feeds.id as feed_id, type, key, coalesce(title, key) as title, mime, ${DATE} as date, ${TAGS} as tags,
      (select id from feed_references where feed_id = feeds.id and role = 'thumbnail') as thumbnail_id, body, page, label
    from unnest(${feedIds}::bigint[], ${feedIds.map((id) => passages.get(id) ?? null)}::bigint[])
      with ordinality as shown (feed, passage, place)
    join feeds on feeds.id = feed
    left join lateral (
      select body, page, label from passages
      where id = (select coalesce(
        (select id from passages where id = passage and weight <> 'A'),
        (select id from passages where feed_id = feed and weight between 'B' and 'C' order by weight, id limit 1),
        (select id from passages where feed_id = feed and weight = 'A')))
      limit 1) as best on true
    order by place`.execute(tx);
  return rows.map(({ body, ...hit }) => ({ ...hit, ...snippetOf(body ?? "", terms) }));
}

/** The passages of one feed that best match any of a query's words. */
export async function passagesMatching(tx: Tx, feedId: number, query: string, limit: number) {
  const terms = parseQuery(query);
  if (terms.length === 0) return [];
  const anyTerm = sql`${terms.map(toTsquery).join(" | ")}::tsquery`;
  const { rows } = await sql<Pick<Hit, "page" | "label"> & { text: string }>`
    select body as text, page, label from passages
    where feed_id = ${feedId} and result_id is not null and words @@ ${anyTerm}
    order by ts_rank(words, ${anyTerm}) desc, id limit ${limit}`.execute(tx);
  return rows;
}
