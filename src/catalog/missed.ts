// Feeds that are owed a model's step.
import { sql } from "kysely";
import { NOW, type Tx } from "./database.ts";

/** The waits are 15 seconds, a minute, 4 minutes and so on to 17 hours. After that it waits for a change. */
const ATTEMPTS = 7;
const FIRST_WAIT = sql`interval '15 seconds'`;
const NEXT_TRY = sql<Date>`case when missed.attempts < ${ATTEMPTS} then now() + ${FIRST_WAIT} * 4 ^ missed.attempts end`;

export async function recordMiss(tx: Tx, feedId: number, resourceId: number): Promise<void> {
  await sql`
    insert into missed (feed_id, resource_id, attempts, due_at) values (${feedId}, ${resourceId}, 0, now() + ${FIRST_WAIT})
    on conflict (feed_id) do update set resource_id = excluded.resource_id,
      due_at = ${NEXT_TRY}`.execute(tx);
}

/** Its analysis did not get as far as the model. */
export async function postponeMiss(tx: Tx, feedId: number): Promise<void> {
  await tx.updateTable("missed").set({ due_at: NEXT_TRY }).where("feed_id", "=", feedId).execute();
}

export async function forgetMiss(tx: Tx, feedId: number): Promise<void> {
  await tx.deleteFrom("missed").where("feed_id", "=", feedId).execute();
}

/** A backend has come back or been changed, so whatever was missed deserves another try now. */
export async function makeMissesDue(tx: Tx, resourceId?: number): Promise<void> {
  await tx
    .updateTable("missed")
    .set({ attempts: 0, due_at: NOW })
    .where(resourceId ? sql<boolean>`resource_id = ${resourceId}` : sql<boolean>`true`)
    .execute();
}

/** A condition on `missed`. It is not due while its backend is away or its feed is being analyzed. */
export const IS_DUE = sql<boolean>`due_at <= now()
  and not exists (select from resources where id = resource_id and away and not archived)
  and not exists (select from analyses where feed_id = missed.feed_id and status in ('queued', 'running'))`;

/** Each becomes due again only if its next analysis misses too, so one that a person stops stays stopped. */
export async function takeDueMisses(tx: Tx, limit: number) {
  const { rows } = await sql<{ id: number; mime: string }>`
    update missed set due_at = null, attempts = attempts + 1 from feeds
    where feeds.id = feed_id and feed_id in (select feed_id from missed where ${IS_DUE} limit ${limit})
    returning feeds.id, mime`.execute(tx);
  return rows;
}
