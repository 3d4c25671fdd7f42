// A feed is judged by a few of its passages for each term, so a long document costs no more than a short one.
import { sql } from "kysely";
import type { Tx } from "../catalog/database.ts";
import type { Lookup } from "./matching.ts";
import { anyWordOf, toTsquery } from "./query.ts";
import type { Weight } from "./words.ts";

interface Scored {
  id: number;
  feed_id: number;
  weight: Weight;
  /** For each term, and 0 for one that it does not hold. */
  ranks: number[];
}

/** From D to A. Repeating a word raises its rank by at most 1.64 times. */
const WEIGHTS = "{0.1, 0.33, 0.67, 1}";
/** For each term that stands in one passage with the others. */
const TOGETHER = 0.05;
const JUDGED_BY = 3;
const SHOWN_FROM = 20;

const termsIn = ({ ranks }: Scored) => ranks.filter((rank) => rank > 0).length;
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

/** Each feed's score: the best rank of each term, and a little more where terms stand together. */
export async function scoresOf(tx: Tx, lookups: Lookup[], feedIds: number[]): Promise<Map<number, number>> {
  const scores = new Map<number, number>();
  for (const [feedId, passages] of await scoredPassages(tx, lookups, feedIds, JUDGED_BY)) {
    const best = lookups.map((_, term) => Math.max(...passages.map(({ ranks }) => ranks[term] ?? 0)));
    scores.set(feedId, sum(best) + TOGETHER * Math.max(...passages.map(termsIn)));
  }
  return scores;
}

/** The passage of each feed's text or description that shows the most terms, where one shows any. */
export async function bestPassages(tx: Tx, lookups: Lookup[], feedIds: number[]): Promise<Map<number, number>> {
  const best = new Map<number, number>();
  for (const [feedId, passages] of await scoredPassages(tx, lookups, feedIds, SHOWN_FROM)) {
    const [first] = passages
      .filter(({ weight }) => weight === "B" || weight === "C")
      .sort((a, b) => termsIn(b) - termsIn(a) || sum(b.ranks) - sum(a.ranks) || a.id - b.id);
    if (first) best.set(feedId, first.id);
  }
  return best;
}

async function scoredPassages(tx: Tx, lookups: Lookup[], feedIds: number[], perTerm: number) {
  const known = lookups.flatMap(({ passages }) => feedIds.flatMap((id) => passages?.get(id)?.slice(0, perTerm) ?? []));
  const unknown = lookups.filter(({ passages }) => !passages).map(({ term }) => toTsquery(term));
  const ranks = lookups.map(
    ({ term }) => sql`case when words @@ ${toTsquery(term)}::tsquery
      then ts_rank(${WEIGHTS}::real[], words, ${anyWordOf(term)}::tsquery) else 0 end`,
  );
  const { rows } = await sql<Scored>`
    select id, feed_id, weight, json_build_array(${sql.join(ranks)}) as ranks from (
      select id, feed_id, weight, words from passages where id = any(${[...new Set(known)]})
      union all
      select held.* from unnest(${unknown}::tsquery[]) as query, unnest(${feedIds}::bigint[]) as feed, lateral (
        select id, feed_id, weight, words from passages where feed_id = feed and words @@ query
        order by weight, id limit ${perTerm}) as held
    ) as passages`.execute(tx);
  const byFeed = new Map<number, Scored[]>();
  for (const row of rows) if (!byFeed.get(row.feed_id)?.push(row)) byFeed.set(row.feed_id, [row]);
  return byFeed;
}
