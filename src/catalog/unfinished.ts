// What the sweep looks for, across all tenants.
import { sql } from "kysely";
import type { Analysis } from "./analyses.ts";
import type { Catalog } from "./database.ts";

const BATCH = 100;

/**
 * A sample of the analyses whose workflows should be checked. One that waits in the queue needs no check, since it is
 * granted a slot sooner or later. A child that has not begun is its parent's to start.
 */
export async function unsettledAnalyses({ asOwner }: Catalog): Promise<Analysis[]> {
  const { rows } = await sql<Analysis>`
    select * from analyses
    where workflow <> 'closed' and slot is distinct from 'wanted' and created_at < now() - interval '3 seconds'
      and (workflow = 'open' or parent_id is null or status not in ('queued', 'running'))
    order by slot is null, random() limit ${BATCH}`.execute(asOwner);
  return rows;
}

export async function tenantsWaitingForSlots({ asOwner }: Catalog): Promise<number[]> {
  const rows = await asOwner
    .selectFrom("analyses")
    .select("tenant_id")
    .distinct()
    .where("slot", "=", "wanted")
    .execute();
  return rows.map((row) => row.tenant_id);
}

export function unreferencedFiles({ asOwner }: Catalog) {
  const inUse = sql<boolean>`exists (
    select from feed_references where resource_id = discarded_files.resource_id and path = discarded_files.path)`;
  return asOwner
    .selectFrom("discarded_files")
    .selectAll()
    .select(inUse.as("in_use"))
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
