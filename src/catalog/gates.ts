// An operator closes a gate for a whole tenant, or for one of its resources.
import { sql } from "kysely";
import type { Tx } from "./database.ts";

export const GATES = ["analyze", "sync"] as const;
type Gate = (typeof GATES)[number];

export async function setGate(tx: Tx, gate: Gate, resourceId: number | null, closed: boolean): Promise<void> {
  await sql`delete from gates where gate = ${gate} and resource_id is not distinct from ${resourceId}`.execute(tx);
  if (closed) await sql`insert into gates (gate, resource_id) values (${gate}, ${resourceId})`.execute(tx);
}

export async function closedGates(tx: Tx) {
  const { rows } = await sql<{ gate: Gate; resource: string | null }>`
    select distinct gate, key as resource from gates left join resources on resources.id = resource_id
    order by gate, key`.execute(tx);
  return rows;
}

/** Whether a gate is closed to a resource's work, or to that of the resource which holds an analysis's original. */
export async function isClosed(tx: Tx, gate: Gate, of: { resourceId: number } | { analysisId: number }) {
  const resource =
    "analysisId" in of
      ? sql`(select resource_id from feed_references
          where feed_id = (select feed_id from analyses where id = ${of.analysisId}) and role = 'original')`
      : of.resourceId;
  const closed = sql`select from gates where gate = ${gate} and (resource_id is null or resource_id = ${resource})`;
  return (await closed.execute(tx)).rows.length > 0;
}

export const whyGated = (gate: Gate) => `an operator has closed the gate "${gate}"`;
