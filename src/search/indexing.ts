import { sql } from "kysely";
import { storable, type Tx } from "../catalog/database.ts";
import { neighboursOf } from "../catalog/edges.ts";
import { DATE, PATH, TAGS } from "../catalog/feed-views.ts";
import { resultOf } from "../catalog/steps.ts";
import { type Section, sectionsOf, TEXT_STEPS } from "../catalog/text.ts";
import type { Scene } from "../models/steps/scenes.ts";
import type { Summary } from "../models/steps/summary.ts";
import { DATE_CLUES, dateOf } from "./dates.ts";
import { passagesOf } from "./passages.ts";
import { vectorOf, type Weight } from "./words.ts";

/** Small enough that cutting one batch into words does not hold up the event loop. */
const BATCH = 100;
const MAX_NEIGHBOURS = 50;
const MAX_TITLE = 200;

/** The steps in which a model said what a feed is. They weigh less than its name and more than its text. */
const DESCRIPTIONS: Record<string, (result: unknown) => Section[]> = {
  summary(result) {
    const { summary, kind, entities } = result as Summary;
    return [{ text: [summary, kind, entities.join(", ")].filter(Boolean).join("\n") }];
  },
  scenes: (result) => (result as Scene[]).map(({ caption, moment }) => ({ text: caption, label: moment })),
};

/** Brings search into line with what is known of a feed. What is already indexed is left alone. */
export async function indexFeed(tx: Tx, feedId: number): Promise<void> {
  await sql`select from feeds where id = ${feedId} for no key update`.execute(tx);
  const feed = await knownOf(tx, feedId);
  if (!feed) return;
  const date = dateOf(feed);
  if (date !== feed.date) await sql`update feeds set date = ${date} where id = ${feedId}`.execute(tx);

  const lines = {
    A: [feed.title, feed.path ?? feed.key, feed.tags.join(", "), feed.prompt].filter(Boolean).join("\n"),
    D: feed.neighbours.join("\n"),
  };
  const wanted = feed.results ?? [];
  const { rows: kept } = await sql<{ result_id: number | null; weight: Weight }>`
    with outdated as (
      delete from passages where feed_id = ${feedId} and case weight
        when 'A' then body <> ${lines.A} when 'D' then body <> ${lines.D}
        else result_id <> all(${wanted.map(({ id }) => id)}) end
      returning id)
    select distinct result_id, weight from passages where feed_id = ${feedId} and id not in (select id from outdated)
  `.execute(tx);

  for (const weight of ["A", "D"] as const) {
    if (kept.some((passage) => passage.weight === weight)) continue;
    await indexSections(tx, { feed_id: feedId, result_id: null, weight }, [{ text: lines[weight] }]);
  }
  for (const { id, name } of wanted.filter(({ id }) => !kept.some(({ result_id }) => result_id === id))) {
    const described = DESCRIPTIONS[name]?.(await resultOf(tx, id));
    const of = { feed_id: feedId, result_id: id, weight: described ? "B" : "C" } as const;
    await indexSections(tx, of, described ?? sectionsOf((work) => work(tx), [id]));
  }
}

/** One query, since a file is indexed several times and most of those find nothing new. */
function knownOf(tx: Tx, feedId: number) {
  const neighbours = sql<string[]>`array(
    select left(coalesce(title, key), ${MAX_TITLE}) from feeds as other
    where id = any(array(${neighboursOf(feedId)})) and type not in ('xixo:tag', 'xixo:mime')
    order by id desc limit ${MAX_NEIGHBOURS})`;
  const results = sql<{ id: number; name: string }[] | null>`(
    select json_agg(json_build_object('id', result_id, 'name', name)) from feed_steps
    where feed_id = feeds.id and name = any(${[...TEXT_STEPS, ...Object.keys(DESCRIPTIONS)]}))`;
  return tx
    .selectFrom("feeds")
    .select(["title", "key", PATH.as("path"), TAGS.as("tags"), DATE.as("date"), ...DATE_CLUES])
    .select([neighbours.as("neighbours"), results.as("results")])
    .select(sql<string | null>`(select prompt from addresses where feed_id = feeds.id)`.as("prompt"))
    .where("id", "=", feedId)
    .executeTakeFirst();
}

type Placed = { text: string; page?: number | null; label?: string | null };

async function indexSections(
  tx: Tx,
  of: { feed_id: number; result_id: number | null; weight: Weight },
  sections: Iterable<Placed> | AsyncIterable<Placed>,
) {
  const batch = [];
  for await (const { text, page, label } of sections) {
    for (const passage of of.result_id === null ? [text] : passagesOf(text)) {
      if (!passage.trim()) continue;
      batch.push({ ...of, page, label, body: storable(passage), words: vectorOf(passage, of.weight) });
      if (batch.length === BATCH) await tx.insertInto("passages").values(batch.splice(0)).execute();
    }
  }
  if (batch.length > 0) await tx.insertInto("passages").values(batch).execute();
}
