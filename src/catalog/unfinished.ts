// What the sweep and the other recurring jobs look for, across all tenants.
import { sql } from "kysely";
import type { Analysis } from "./analyses.ts";
import { NO_BACKUP } from "./backups.ts";
import type { Catalog } from "./database.ts";
import { IS_DUE } from "./missed.ts";
import type { Reference } from "./references.ts";
import type { Run } from "./runs.ts";

const BATCH = 100;
/** Each check is a call to Temporal. */
const CHECKED = 20;
const CHECKED_IN_LANES = 3;

const tenantOf = (row: { tenant_id: number }) => row.tenant_id;

/**
 * A sample of the analyses whose workflows should be checked. One that waits for a slot needs no check, since it is
 * granted one sooner or later. A child that has not begun is its parent's to start. Thousands can wait in a model's
 * lanes, so only a few of those are checked each time, and first any that other lanes are waiting for.
 */
export async function unsettledAnalyses({ asOwner }: Catalog): Promise<Analysis[]> {
  const { rows } = await sql<Analysis>`
    (select * from analyses
     where workflow <> 'closed' and slot is distinct from 'wanted' and machine is null
       and created_at < now() - interval '3 seconds'
       and (workflow = 'open' or parent_id is null or status not in ('queued', 'running'))
     order by slot is null and workflow = 'open' and status in ('queued', 'running'), random() limit ${CHECKED})
    union all
    (select * from analyses where machine is not null order by lane, random() limit ${CHECKED_IN_LANES})`.execute(
    asOwner,
  );
  return rows;
}

/** Bulk analyses whose workflows have not started, and so have no timer of their own. */
export function overdueInQueue({ asOwner }: Catalog) {
  return asOwner
    .selectFrom("analyses")
    .select(["tenant_id as tenantId", "id as analysisId"])
    .where("slot", "=", "wanted")
    .where("workflow", "=", "pending")
    .where("deadline_at", "<", sql<Date>`now()`)
    .limit(BATCH)
    .execute();
}

export async function openRuns({ asOwner }: Catalog): Promise<Run[]> {
  const { rows } = await sql<Run>`
    select * from runs where status in ('queued', 'running') and created_at < now() - interval '3 seconds'
    order by random() limit ${CHECKED}`.execute(asOwner);
  return rows;
}

export async function tenantsWithMissesDue({ asOwner }: Catalog): Promise<number[]> {
  return (await asOwner.selectFrom("missed").select("tenant_id").distinct().where(IS_DUE).execute()).map(tenantOf);
}

export const backendsAway = ({ asOwner }: Catalog) =>
  asOwner
    .selectFrom("resources")
    .selectAll()
    .where("type", "=", "openai-compatible")
    .where("away", "=", true)
    .where("archived", "=", false)
    .execute();

const WANTED_INTERVAL = sql<number | null>`case when not archived then sync_seconds end`;

export const schedulesToChange = ({ asOwner }: Catalog) =>
  asOwner
    .selectFrom("resources")
    .select(["id", "tenant_id", "key", WANTED_INTERVAL.as("seconds")])
    .where("scheduled_seconds", "is distinct from", WANTED_INTERVAL)
    .execute();

export const watchedFolders = ({ asOwner }: Catalog) =>
  asOwner
    .selectFrom("resources")
    .selectAll()
    .where(sql<boolean>`type = 'filesystem' and not archived and settings @> '{"watch": true}'`)
    .execute();

/** A few of each tenant's, at random, so that some which cannot be read do not hold up the rest. */
export async function originalsWithoutDigest({ asOwner }: Catalog, count: number): Promise<Reference[]> {
  const { rows } = await sql<Reference>`
    select picked.* from tenants, lateral (
      select reference.* from feeds
      join feed_references as reference on feed_id = feeds.id and role = 'original' and gone_at is null
      join resources on resources.id = resource_id and not away and not archived
      where feeds.tenant_id = tenants.id and feeds.digest is null order by random() limit ${count}) as picked
  `.execute(asOwner);
  return rows;
}

/** The machines that analyses wait for, whether or not a backend still names them. */
export async function machinesInUse({ asOwner }: Catalog): Promise<string[]> {
  const rows = await asOwner
    .selectFrom("analyses")
    .select("machine")
    .distinct()
    .where("machine", "is not", null)
    .execute();
  return rows.flatMap(({ machine }) => machine ?? []);
}

export async function tenantsWaitingForSlots({ asOwner }: Catalog): Promise<number[]> {
  const rows = await asOwner
    .selectFrom("analyses")
    .select("tenant_id")
    .distinct()
    .where("slot", "=", "wanted")
    .execute();
  return rows.map(tenantOf);
}

export function unreferencedFiles({ asOwner }: Catalog) {
  const inUse = sql<boolean>`exists (
    select from feed_references where resource_id = discarded_files.resource_id and path = discarded_files.path)`;
  return asOwner
    .selectFrom("discarded_files")
    .selectAll()
    .select(inUse.as("in_use"))
    .where(NO_BACKUP)
    .limit(10 * BATCH)
    .execute();
}

export async function forgetDiscarded({ asOwner }: Catalog, id: number): Promise<void> {
  await asOwner.deleteFrom("discarded_files").where("id", "=", id).execute();
}

export async function stagedInUse({ asOwner }: Catalog, names: string[]): Promise<Set<string | null>> {
  const rows = await asOwner
    .selectFrom("feeds")
    .select("staged")
    .where(sql<boolean>`staged = any(${names})`)
    .execute();
  return new Set(rows.map(({ staged }) => staged));
}
