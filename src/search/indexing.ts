import { sql } from "kysely";
import { lock, storable, type Tx } from "../catalog/database.ts";
import { getFeed } from "../catalog/feeds.ts";
import { sectionsOf, textResultsOf } from "../catalog/text.ts";
import { passagesOf } from "./passages.ts";
import { vectorOf } from "./words.ts";

/** Small enough that cutting one batch into words does not hold up the event loop. */
const BATCH = 100;

/** Brings search into line with a feed's title, path and text. What is already indexed is left alone. */
export async function indexFeed(tx: Tx, feedId: number): Promise<void> {
  await lock(tx, `index ${feedId}`);
  const { title, path, key } = await getFeed(tx, feedId);
  const heading = [title, path ?? key].filter(Boolean).join("\n");
  const wanted = await textResultsOf(tx, feedId);

  const { rows } = await sql<{ result_id: number | null }>`
    with outdated as (
      delete from passages where feed_id = ${feedId}
      and case when result_id is null then body <> ${heading} else result_id <> all(${wanted}) end returning id)
    select distinct result_id from passages where feed_id = ${feedId} and id not in (select id from outdated)
  `.execute(tx);
  const indexed = rows.map((row) => row.result_id);

  if (!indexed.includes(null)) {
    await tx
      .insertInto("passages")
      .values({ feed_id: feedId, body: heading, words: vectorOf(heading, "A") })
      .execute();
  }
  for (const id of wanted) if (!indexed.includes(id)) await indexText(tx, feedId, id);
}

async function indexText(tx: Tx, feed_id: number, result_id: number): Promise<void> {
  const batch = [];
  for await (const { text, page, label } of sectionsOf((work) => work(tx), [result_id])) {
    for (const passage of passagesOf(text)) {
      batch.push({ feed_id, result_id, page, label, body: storable(passage), words: vectorOf(passage, "C") });
      if (batch.length === BATCH) await tx.insertInto("passages").values(batch.splice(0)).execute();
    }
  }
  if (batch.length > 0) await tx.insertInto("passages").values(batch).execute();
}
