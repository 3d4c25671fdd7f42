// Finds what may answer a question. Unlike a search, a question has words that its answer need not hold.
import { sql } from "kysely";
import { eng } from "stopword";
import type { Tx } from "../catalog/database.ts";
import { IS_ASKED } from "../catalog/exchanges.ts";
import { PATH } from "../catalog/feed-views.ts";
import { TEXT_STEPS } from "../catalog/text.ts";
import { NOT_MOVED } from "./matching.ts";
import { parseQuery, toTsquery } from "./query.ts";
import { wordsOf } from "./words.ts";

export interface Lead {
  feed_id: number;
  title: string;
  path: string | null;
  /** The best first. */
  passages: { text: string; page: number | null; label: string | null }[];
}

const STOPWORDS = new Set([...eng, "when", "why", "does", "do", "please", "tell", "show", "find", "s"]);
/** A word is followed into this many of the newest passages. One that is in more says little. */
const FOLLOWED = 20_000;
const FEEDS = 8;
const PASSAGES_EACH = 4;

/** An earlier answer is no evidence: an error in it would confirm itself. */
const IS_SOURCE = sql`feeds.type in ('xixo:file', 'xixo:note') and not ${IS_ASKED} and ${NOT_MOVED}`;

const segmenter = new Intl.Segmenter("und", { granularity: "word" });
const spaced = (run: string) => Array.from(segmenter.segment(run), ({ segment }) => ` ${segment} `).join("");

/** The longest first, since a long question has more than a query takes. */
export function keyWordsOf(question: string): string[] {
  const words = question
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+/gu, spaced)
    // A Korean noun ends in a particle, which is another in the answer.
    .replace(/(\p{sc=Hangul}{2,})\p{sc=Hangul}/gu, "$& $1")
    .split(/[\s"“”„?!，。？！、]+/)
    .filter((typed) => !wordsOf(typed).every(({ folded }) => STOPWORDS.has(folded)));
  return [...new Set(words)].sort((a, b) => b.length - a.length);
}

/** The passages that hold the most of a question's words, where a rare word counts for more. Best first. */
export async function passagesByWords(tx: Tx, question: string): Promise<number[]> {
  const queries = [...new Set(parseQuery(keyWordsOf(question).join(" "), { prefix: false }).map(toTsquery))];
  const { rows } = await sql<{ id: number }>`
    with hits as (
      select found.*, ln(1 + 2.0 * ${FOLLOWED} / count(*) over (partition by number))::real as worth
      from unnest(${queries}::tsquery[]) with ordinality as term (query, number),
        lateral (select * from matching_passages(query) where weight <> 'D' order by id desc limit ${FOLLOWED}) as found
    ), passage as (
      select id, feed_id, weight, sum(worth) as worth from hits group by 1, 2, 3
    ), best as (
      select id, feed_id, worth + 0.5 * sum(worth * (weight = 'A')::int) over (partition by feed_id) as worth
      from passage order by 3 desc, id desc limit 1000
    )
    select best.id from best join feeds on feeds.id = feed_id and ${IS_SOURCE}
    order by worth desc, best.id desc limit 100`.execute(tx);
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
