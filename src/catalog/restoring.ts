// A restored database describes files that have been written anew, and workflows that no Temporal has.
import { sql } from "kysely";
import { OPEN } from "./analyses.ts";
import type { Catalog, Tx } from "./database.ts";
import { ROOT } from "./instance.ts";

export interface RestoredFile {
  /** From the data folder, as in stores/1/files/a.txt. */
  path: string;
  version: string;
  digest: string;
}

const BATCH = 10_000;

export async function isEmpty({ asOwner }: Catalog): Promise<boolean> {
  const tables = sql`select from pg_tables where schemaname not in ('pg_catalog', 'information_schema') limit 1`;
  return (await tables.execute(asOwner)).rows.length === 0;
}

/** Roles belong to the server, so a dump has the grants to this one but not the role. The first migration does the same. */
export async function provideTenantRole({ asOwner }: Catalog): Promise<void> {
  await sql`do $$ begin
    if not exists (select from pg_roles where rolname = 'xixo_tenant') then
      create role xixo_tenant nologin nobypassrls;
    end if;
    perform set_config('role', 'xixo_tenant', true);
    reset role;
  exception when insufficient_privilege then grant xixo_tenant to current_user;
  end $$`.execute(asOwner);
}

/**
 * Records the new versions of the files in xixo's own stores, or a sync would take each for changed. Returns the feeds
 * whose files hold other bytes than the catalog knows, having been replaced while the backup ran.
 */
export async function adoptFiles(tx: Tx, files: RestoredFile[]): Promise<{ tenant_id: number; feed_id: number }[]> {
  const replaced = [];
  for (let from = 0; from < files.length; from += BATCH) {
    const batch = JSON.stringify(files.slice(from, from + BATCH));
    const { rows } = await sql<{ tenant_id: number; feed_id: number }>`
      with file as (
        select resources.id as resource_id, substr(path, length(${ROOT}) + 2) as path, version, digest
        from json_to_recordset(${batch}) as given (path text, version text, digest text)
        join resources on ${ROOT} = substring(path from '^[^/]+/[^/]+/[^/]+')),
      found as (
        select id, tenant_id, feed_id, file.version, coalesce(reference.digest = file.digest, true) as same
        from file join feed_references as reference using (resource_id, path)),
      adopted as (
        update feed_references set version = found.version from found where feed_references.id = found.id and same),
      still_forgotten as (
        update forgotten_files as forgotten set version = file.version from file
        where (forgotten.resource_id, forgotten.path) = (file.resource_id, file.path))
      select tenant_id, feed_id from found where not same`.execute(tx);
    replaced.push(...rows);
  }
  return replaced;
}

/**
 * Makes every workflow and schedule one that is still to be started, which the sweep then does. Saved steps stay.
 * A sync's analyses queue for a slot first, so that thousands do not start at once, and a child is its parent's to start.
 */
export async function forgetTemporal(tx: Tx): Promise<void> {
  const isOpen = sql`status = any(${OPEN})`;
  await sql`
    update analyses as child set parent_id = null
    where ${isOpen} and (select workflow from analyses where id = child.parent_id) = 'closed'`.execute(tx);
  // An ask that has its answer still has its title to get.
  await sql`
    update analyses set status = 'queued' where status = 'done' and workflow = 'open'
      and not exists (select from analyses as later where later.feed_id = analyses.feed_id and later.id > analyses.id)`.execute(
    tx,
  );
  await sql`
    update analyses set workflow = 'pending', run_id = null, machine = null, time_left = null,
      slot = case when ${isOpen} and parent_id is null and (slot is not null or cause = 'sync') then 'wanted' end,
      status = case when ${isOpen} then 'queued' else status end,
      deadline_at = case when started_at is null then deadline_at end
    where workflow <> 'closed'`.execute(tx);
  await forgetSchedules(tx);
}

/** A Temporal that was replaced, or has lost its database, has none of the schedules. The sweep makes them again. */
export async function adoptNamespace({ acrossTenants }: Catalog, namespaceId: string): Promise<void> {
  await acrossTenants(async (tx) => {
    const changed = sql`update instance set namespace_id = ${namespaceId} where namespace_id is distinct from ${namespaceId}`;
    if ((await changed.execute(tx)).numAffectedRows) await forgetSchedules(tx);
  });
}

async function forgetSchedules(tx: Tx): Promise<void> {
  await tx.updateTable("resources").set({ scheduled_seconds: null }).execute();
  await tx.updateTable("addresses").set({ scheduled: null }).execute();
}
