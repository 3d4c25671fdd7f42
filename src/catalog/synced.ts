// The queries of a sync, each over a whole page of references at once.
import { sql } from "kysely";
import { SUPERSEDED } from "./analyses.ts";
import type { Tx } from "./database.ts";
import type { Run } from "./runs.ts";

export interface Found {
  path: string;
  version: string;
  mime: string;
  key: string;
  title: string | null;
  kept: boolean;
}

export interface Known {
  id: number;
  feed_id: number;
  path: string;
  version: string;
  gone: boolean;
  analyzed: boolean;
}

const RETURNED = sql`id, feed_id, path, version, gone_at is not null as gone,
  coalesce(analyzed_at >= changed_at, false) as analyzed`;

const asRows = (found: Found[]) => sql`json_to_recordset(${JSON.stringify(found)})
  as found (path text, version text, mime text, key text, title text, kept boolean)`;

export async function knownAt(tx: Tx, resourceId: number, paths: string[]): Promise<Known[]> {
  const query = sql<Known>`select ${RETURNED} from feed_references where resource_id = ${resourceId} and path = any(${paths})`;
  return (await query.execute(tx)).rows;
}

/** Makes a feed and a reference for each. */
export async function addFound(tx: Tx, resourceId: number, found: Found[]): Promise<Known[]> {
  const { rows } = await sql<Known>`
    with numbered as (select nextval('feeds_id_seq') as feed_id, * from ${asRows(found)}),
      made as (
        insert into feeds (id, type, key, title, mime) overriding system value
        select feed_id, 'xixo:file', key, title, mime from numbered)
    insert into feed_references (feed_id, resource_id, role, path, mime, version, kept)
    select feed_id, ${resourceId}, 'original', path, mime, version, kept from numbered
    returning ${RETURNED}`.execute(tx);
  return rows;
}

/** Gives references their new versions, and ends the analyses that had begun to read the old ones. */
export async function changeFound(tx: Tx, resourceId: number, found: Found[], feedIds: number[]): Promise<Known[]> {
  await sql`select from feeds where id = any(${feedIds}) order by id for no key update`.execute(tx);
  await sql`
    update analyses set status = 'cancelled', error = ${SUPERSEDED}, finished_at = now(),
      slot = nullif(slot, 'wanted'), machine = null
    from feeds where feeds.id = feed_id and staged is null
      and feed_id = any(${feedIds}) and status in ('queued', 'running') and workflow = 'open'`.execute(tx);
  const { rows } = await sql<Known>`
    with changed as (
      update feed_references set version = found.version, kept = found.kept, digest = null, gone_at = null,
        changed_at = clock_timestamp(), seen_at = clock_timestamp()
      from ${asRows(found)} where resource_id = ${resourceId} and feed_references.path = found.path
      returning feed_references.*, found.title),
    titled as (update feeds set title = changed.title from changed where feeds.id = feed_id and changed.title is not null)
    select ${RETURNED} from changed`.execute(tx);
  return rows;
}

export async function keepContents(tx: Tx, contents: { reference_id: number; content: Buffer }[]): Promise<void> {
  await tx
    .insertInto("record_contents")
    .values(contents)
    .onConflict((conflict) => conflict.column("reference_id").doUpdateSet({ content: sql`excluded.content` }))
    .execute();
}

export async function markReturned(tx: Tx, ids: number[]): Promise<void> {
  await sql`update feed_references set gone_at = null, seen_at = now() where id = any(${ids})`.execute(tx);
}

/** Of references that have not been analyzed since they changed, those that no open or lately failed analysis bars. */
export async function dueForAnalysis(tx: Tx, ids: number[]) {
  const { rows } = await sql<{ id: number; mime: string }>`
    select feed_id as id, mime from feed_references as reference where id = any(${ids}) and (
      select bool_or(status in ('queued', 'running')
        or status = 'failed' and finished_at > greatest(reference.changed_at, now() - interval '1 day'))
      from analyses where feed_id = reference.feed_id and cause <> 'edge') is not true
    order by feed_id`.execute(tx);
  return rows;
}

export async function unreadIn(tx: Tx, resourceId: number): Promise<number[]> {
  const { rows } = await sql<{ id: number }>`
    select id from feed_references
    where resource_id = ${resourceId} and gone_at is null and not coalesce(analyzed_at >= changed_at, false)
    order by id desc limit 5000`.execute(tx);
  return rows.map(({ id }) => id);
}

export async function markGone(tx: Tx, resourceId: number, paths: string[]): Promise<number> {
  const { numAffectedRows } = await sql`
    update feed_references set gone_at = now()
    where resource_id = ${resourceId} and path = any(${paths}) and gone_at is null`.execute(tx);
  return Number(numAffectedRows);
}

/** The paths that the resource had before the run began, and that the run neither saw nor spared. */
export async function unseenBy(tx: Tx, { id, resource_id, created_at }: Run): Promise<string[]> {
  const { rows } = await sql<{ path: string }>`
    with unseen as (
      select id from feed_references where resource_id = ${resource_id} and gone_at is null and seen_at < ${created_at}
      except select unnest(seen) from run_pages where run_id = ${id})
    select path from feed_references join unseen using (id)
    where not path ^@ any(array(select unnest(spared) from run_pages where run_id = ${id}))`.execute(tx);
  return rows.map(({ path }) => path);
}
