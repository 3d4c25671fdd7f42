import { sql } from "kysely";
import type { Tx } from "./database.ts";

/** Replaces the edges that one step inferred for a feed. Edges that a person made stay. */
export async function inferEdges(tx: Tx, feedId: number, step: string, otherIds: number[]): Promise<void> {
  await sql`
    with outdated as (delete from edges where feed_id = ${feedId} and step = ${step} and other_id <> all(${otherIds}))
    insert into edges (feed_id, other_id, step) select ${feedId}, unnest(${otherIds}::bigint[]), ${step}
    on conflict do nothing`.execute(tx);
}

/** A subquery for the ids of the feeds that are joined to any of `ids`. */
export const neighboursOf = (ids: unknown) => sql<number>`(
  select other_id from edges where feed_id in (${ids}) union all select feed_id from edges where other_id in (${ids}))`;
