// Finds what may answer a question. Unlike a search, a question has words that its answer need not hold.
import { sql } from "kysely";
import { eng } from "stopword";
import type { Tx } from "../catalog/database.ts";
import { IS_ASKED } from "../catalog/exchanges.ts";
import { PATH } from "../catalog/feed-views.ts";
import { TEXT_STEPS } from "../catalog/text.ts";
import { parseQuery, toTsquery } from "./query.ts";

export interface Lead {
  feed_id: number;
  title: string;
  path: string | null;
  /** The best first. */
  passages: { text: string; page: number | null; label: string | null }[];
}

const STOPWORDS = new Set([...eng, "when", "why", "does", "do", "please", "tell", "show", "find", "s"]);
/** A word in more passages than this says little, and is not followed into all of them. */
const COMMON = 500;
const FEEDS = 8;
const PASSAGES_EACH = 4;

/** An earlier answer is no evidence: an error in it would confirm itself. */
const IS_SOURCE = sql`feeds.type in ('xixo:file', 'xixo:note') and not ${IS_ASKED}`;

/** The passages that hold the most of a question's words, where a rare word counts for more. Best first. */
export async function passagesByWords(tx: Tx, question: string): Promise<number[]> {
  const terms = parseQuery(question, { prefix: false }).filter(
    ({ words }) => !words.every((word) => STOPWORDS.has(word)),
  );
  const queries = [...new Set(terms.map(toTsquery))];
  const { rows } = await sql<{ id: number }>`
    with found as (
      select query, array(select id from matching_passages(query) limit ${COMMON}) as ids
      from unnest(${queries}::tsquery[]) as query
    ), terms as (
      select query, ln(1 + 2.0 * ${COMMON} / cardinality(ids)) as weight from found where cardinality(ids) > 0
    ), candidates as (
      select unnest(ids) as id from found
      union
      (select id from matching_passages((
        select string_agg('(' || query::text || ')', ' & ')::tsquery from found where cardinality(ids) = ${COMMON}))
       limit ${COMMON})
    )
    select passages.id from candidates join passages using (id)
    join feeds on feeds.id = feed_id and ${IS_SOURCE}
    join passages as heading on heading.feed_id = feeds.id and heading.weight = 'A'
    join terms on passages.words @@ query or heading.words @@ query
    where passages.weight <> 'D'
    group by passages.id
    order by sum(terms.weight * ((passages.words @@ query)::int + 0.5 * (heading.words @@ query)::int)) desc, passages.id desc
    limit 100`.execute(tx);
  return rows.map(({ id }) => id);
}

/** The feeds of ranked passages, after those in `first`. One that was found by its name alone gives its opening. */
export async function leadsFrom(tx: Tx, ranked: number[], first: number[] = []): Promise<Lead[]> {
  const { rows } = await sql<Lead>`
    with ranked as (
      select id, feed_id, place from unnest(${ranked}::bigint[]) with ordinality as given (id, place) join passages using (id)
    ), chosen as (
      select feeds.id, min(place) as place
      from (select feed_id, place from ranked union all select unnest(${first}::bigint[]), 0) as leads
      join feeds on feeds.id = feed_id and ${IS_SOURCE} group by feeds.id order by 2 limit ${FEEDS}
    )
    select id as feed_id, coalesce(title, key) as title, ${PATH} as path, coalesce((
      select json_agg(best) from (
        select body as text, page, label from passages left join ranked using (id)
        where passages.feed_id = feeds.id
          and result_id in (select result_id from feed_steps where feed_id = feeds.id and name = any(${TEXT_STEPS}))
        order by ranked.place, passages.id limit ${PASSAGES_EACH}) as best), '[]') as passages
    from chosen join feeds using (id) order by chosen.place, id`.execute(tx);
  return rows;
}
