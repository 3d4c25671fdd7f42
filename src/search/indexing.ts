import { sql } from "kysely";
import { lock, storable, type Tx } from "../catalog/database.ts";
import { PATH } from "../catalog/feed-views.ts";
import { feedResults, resultOf } from "../catalog/steps.ts";
import { tagsOf } from "../catalog/tags.ts";
import { type Section, sectionsOf, TEXT_STEPS } from "../catalog/text.ts";
import type { Scene } from "../models/steps/scenes.ts";
import type { Summary } from "../models/steps/summary.ts";
import { passagesOf } from "./passages.ts";
import { vectorOf, type Weight } from "./words.ts";

/** Small enough that cutting one batch into words does not hold up the event loop. */
const BATCH = 100;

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
  await lock(tx, `index ${feedId}`);
  const heading = await headingOf(tx, feedId);
  const wanted = await feedResults(tx, feedId)
    .where("feed_steps.name", "in", [...TEXT_STEPS, ...Object.keys(DESCRIPTIONS)])
    .execute();

  const { rows } = await sql<{ result_id: number | null }>`
    with outdated as (
      delete from passages where feed_id = ${feedId}
      and case when result_id is null then body <> ${heading} else result_id <> all(${wanted.map(({ id }) => id)}) end
      returning id)
    select distinct result_id from passages where feed_id = ${feedId} and id not in (select id from outdated)
  `.execute(tx);
  const indexed = rows.map((row) => row.result_id);

  if (!indexed.includes(null)) await indexSections(tx, { feed_id: feedId, result_id: null }, "A", [{ text: heading }]);
  for (const { id, name } of wanted.filter(({ id }) => !indexed.includes(id))) {
    const described = DESCRIPTIONS[name]?.(await resultOf(tx, id));
    await indexSections(
      tx,
      { feed_id: feedId, result_id: id },
      described ? "B" : "C",
      described ?? sectionsOf((work) => work(tx), [id]),
    );
  }
}

async function headingOf(tx: Tx, feedId: number): Promise<string> {
  const feed = tx
    .selectFrom("feeds")
    .select(["title", "key", PATH.as("path")])
    .where("id", "=", feedId);
  const { title, path, key } = await feed.executeTakeFirstOrThrow();
  return [title, path ?? key, (await tagsOf(tx, feedId)).join(", ")].filter(Boolean).join("\n");
}

type Placed = { text: string; page?: number | null; label?: string | null };

async function indexSections(
  tx: Tx,
  of: { feed_id: number; result_id: number | null },
  weight: Weight,
  sections: Iterable<Placed> | AsyncIterable<Placed>,
) {
  const batch = [];
  for await (const { text, page, label } of sections) {
    for (const passage of weight === "A" ? [text] : passagesOf(text)) {
      batch.push({ ...of, page, label, body: storable(passage), words: vectorOf(passage, weight) });
      if (batch.length === BATCH) await tx.insertInto("passages").values(batch.splice(0)).execute();
    }
  }
  if (batch.length > 0) await tx.insertInto("passages").values(batch).execute();
}
