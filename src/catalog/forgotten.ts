// The rows that go when a feed is forgotten, and the one that stays so that a sync does not bring it back.
import { sql } from "kysely";
import type { Tx } from "./database.ts";
import { connectedTo } from "./edges.ts";
import { markStale } from "./stale.ts";
import { lockTags } from "./tags.ts";

/** Deletes a locked feed and all that xixo made for it. Returns the analyses whose workflows have to be told. */
export async function deleteFeed(tx: Tx, feedId: number): Promise<number[]> {
  const family = await lockFamily(tx, feedId);
  await lockTags(tx);
  await markStale(tx, connectedTo(tx, family));
  await sql`
    insert into forgotten_files (resource_id, path, version)
    select resource_id, path, version from feed_references where feed_id = ${feedId} and role = 'original'
    on conflict (resource_id, path) do update set version = excluded.version`.execute(tx);

  const { rows: read } = await sql<{ digest: string }>`
    select digest from feeds where id = any(${family}) and digest is not null
    union select digest from analyses
    join analysis_steps on analysis_id = analyses.id join step_results on step_results.id = result_id
    where analyses.feed_id = any(${family})`.execute(tx);
  // A child's workflow is cancelled with its parent's, and bulk work has none until it is given a slot.
  const { rows: started } = await sql<{ id: number }>`
    select id from analyses where feed_id = any(${family}) and parent_id is null
      and (workflow = 'open' or workflow = 'pending' and slot is distinct from 'wanted')`.execute(tx);

  await tx.deleteFrom("feeds").where("id", "=", feedId).execute();
  await deleteUnusedWork(
    tx,
    read.map(({ digest }) => digest),
  );
  return started.map(({ id }) => id);
}

/** Parents before children, which is the order in which analyses lock them. */
async function lockFamily(tx: Tx, feedId: number): Promise<number[]> {
  const levels = [];
  for (let level = [feedId]; level.length > 0;) {
    levels.push(level);
    const children = sql<{
      id: number;
    }>`select id from feeds where parent_id = any(${level}) order by id for no key update`;
    level = (await children.execute(tx)).rows.map(({ id }) => id);
  }
  return levels.flat();
}

/** Results and checkpoints are shared by the feeds that have the same bytes, and go with the last of those. */
async function deleteUnusedWork(tx: Tx, digests: string[]): Promise<void> {
  const unclaimed = sql`digest in (
    select digest from unnest(${digests}::text[]) as given (digest)
    where not exists (select from feeds where feeds.digest = given.digest))`;
  const unused = sql`step_results where feed_id is null and ${unclaimed}
    and not exists (select from analysis_steps where result_id = step_results.id)`;
  // Locked first, so that the delete sees an analysis that has taken one up meanwhile.
  await sql`select count(*) from (select from ${unused} for update) as locked`.execute(tx);
  await sql`delete from ${unused}`.execute(tx);
  await sql`delete from checkpoints where ${unclaimed}`.execute(tx);
}

/** The forgotten files among these paths, unless a path has become a feed's again. */
export async function forgottenAt(tx: Tx, resourceId: number, paths: string[]) {
  const { rows } = await sql<{ path: string; version: string }>`
    select path, version from forgotten_files as forgotten where resource_id = ${resourceId} and path = any(${paths})
      and not exists (select from feed_references where resource_id = ${resourceId} and path = forgotten.path)
  `.execute(tx);
  return rows;
}

export async function recall(tx: Tx, resourceId: number, path: string): Promise<void> {
  await sql`delete from forgotten_files where resource_id = ${resourceId} and path = ${path}`.execute(tx);
}
