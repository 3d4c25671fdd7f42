// Feeds that search has to look at again, when one change touches more of them than a request should wait for.
import { type Expression, sql } from "kysely";
import type { Catalog, Tx } from "./database.ts";

export async function markStale(tx: Tx, feedIds: Expression<unknown>): Promise<void> {
  await sql`insert into stale_feeds (feed_id) ${feedIds}`.execute(tx);
}

/** Takes the newest, so that a small change does not wait behind a large one. Its feed may be gone by now. */
export async function takeStale(tx: Tx): Promise<{ feed_id: number | null } | undefined> {
  // A commit that is lost puts the row back, so it need not wait for the disk.
  await sql`set local synchronous_commit = off`.execute(tx);
  const { rows } = await sql<{ feed_id: number | null }>`
    delete from stale_feeds where id = (select id from stale_feeds order by id desc limit 1 for update skip locked)
    returning (select id from feeds where id = feed_id for key share) as feed_id`.execute(tx);
  return rows[0];
}

/** The tenants that have stale feeds or possible moves. */
export async function tenantsBehind({ asOwner }: Catalog): Promise<number[]> {
  const { rows } = await sql<{ id: number }>`
    select id from tenants where exists (select from stale_feeds where tenant_id = tenants.id)
      or exists (select from possible_moves where tenant_id = tenants.id)`.execute(asOwner);
  return rows.map(({ id }) => id);
}
