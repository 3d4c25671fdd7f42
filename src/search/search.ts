import { sql } from "kysely";
import type { Tx } from "../catalog/database.ts";
import { type FeedFilter, matches } from "../catalog/feed-views.ts";
import type { Paging } from "../catalog/paging.ts";
import type { FeedType } from "../catalog/tables.ts";
import { parseQuery, type Term, toTsquery } from "./query.ts";
import { snippetOf } from "./snippets.ts";

interface Hit {
  feed_id: number;
  type: FeedType;
  key: string;
  title: string;
  mime: string | null;
  body: string;
  page: number | null;
  label: string | null;
}

/** A file that is gone from where it was, and whose bytes are still somewhere, is found only there. */
const MOVED = sql`(
  select was.feed_id from feed_references as was
  join feeds as twin on twin.digest = was.digest
  join feed_references as now on now.feed_id = twin.id and now.role = 'original' and now.gone_at is null
  where was.gone_at is not null)`;

const anyOf = (terms: Term[]) => sql`${terms.map((term) => `(${toTsquery(term)})`).join(" | ")}::tsquery`;

/** The feeds that hold every word of a query, best first. `after` is how many to pass over. */
export async function search(tx: Tx, query: string, filter: FeedFilter, { limit, after = 0 }: Paging) {
  const terms = parseQuery(query);
  if (terms.length === 0) return { results: [], total: 0, next: null };
  const queries = terms.map(toTsquery);
  const anyTerm = anyOf(terms);

  const { rows } = await sql<{ total: number; hits: Hit[] | null }>`
    with terms as (
      select feed_id, max(rank) as rank
      from unnest(${queries}::tsquery[]) with ordinality as term (query, number), matching_passages(query)
      group by feed_id, number
    ), found as (
      select feeds.id, rank
      from (select feed_id, sum(rank) as rank from terms group by feed_id having count(*) = ${terms.length}) as complete
      join feeds on feeds.id = feed_id where ${matches(filter)} and feeds.id not in ${MOVED}
    ), hits as (
      select feeds.id as feed_id, type, key, coalesce(title, key) as title, mime, body, page, label, rank
      from (select * from found order by rank desc, id desc limit ${limit} offset ${after}) as shown
      join feeds using (id)
      cross join lateral (
        select body, page, label from passages where feed_id = feeds.id
        order by result_id is null, ts_rank(words, ${anyTerm}) desc, passages.id limit 1
      ) as passage
    )
    select (select count(*) from found) as total,
      (select json_agg(to_jsonb(hits) - 'rank' order by rank desc, feed_id desc) from hits) as hits`.execute(tx);

  const { total = 0, hits } = rows[0] ?? {};
  const results = (hits ?? []).map(({ body, ...hit }) => ({ ...hit, ...snippetOf(body, terms) }));
  return { results, total, next: after + limit < total ? after + limit : null };
}

/** The passages of one feed that best match any of a query's words. */
export async function passagesMatching(tx: Tx, feedId: number, query: string, limit: number) {
  const terms = parseQuery(query);
  if (terms.length === 0) return [];
  const { rows } = await sql<Pick<Hit, "page" | "label"> & { text: string }>`
    select body as text, page, label from passages
    where feed_id = ${feedId} and result_id is not null and words @@ ${anyOf(terms)}
    order by ts_rank(words, ${anyOf(terms)}) desc, id limit ${limit}`.execute(tx);
  return rows;
}
