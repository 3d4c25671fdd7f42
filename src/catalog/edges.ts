// An edge has no direction, but one to a tag or a content type always has that as its `other_id`.
import { sql } from "kysely";
import type { Tx } from "./database.ts";

/** The step of an edge that a person made. */
export const BY_PERSON = "";

export async function addEdges(tx: Tx, feedId: number, step: string, otherIds: number[]): Promise<void> {
  await sql`
    insert into edges (feed_id, other_id, step) select ${feedId}, unnest(${otherIds}::bigint[]), ${step}
    on conflict do nothing`.execute(tx);
}

/** Replaces the edges that one step inferred for a feed. Edges that a person made stay. */
export async function inferEdges(tx: Tx, feedId: number, step: string, otherIds: number[]): Promise<void> {
  await addEdges(tx, feedId, step, otherIds);
  await sql`delete from edges where feed_id = ${feedId} and step = ${step} and other_id <> all(${otherIds})`.execute(
    tx,
  );
}

/** A person may remove any edge. A step may remove only those that were inferred for its own feed. */
export async function removeEdges(tx: Tx, feedId: number, step: string, otherIds: number[]): Promise<void> {
  await sql`
    delete from edges where feed_id = ${feedId} and other_id = any(${otherIds}) and (step <> '' or ${step} = '')
      or other_id = ${feedId} and feed_id = any(${otherIds}) and ${step} = ''`.execute(tx);
}

/** Each run of the agent has a step of its own, so that the last one's edges stay until this one has succeeded. */
export const agentStep = (analysisId: number) => `agent ${analysisId}`;

export async function dropEarlierAgentEdges(tx: Tx, feedId: number, analysisId: number): Promise<void> {
  await sql`
    delete from edges where feed_id = ${feedId} and step like 'agent %' and step <> ${agentStep(analysisId)}`.execute(
    tx,
  );
}

/** A subquery for the ids of the feeds that are joined to any of `ids`. */
export const neighboursOf = (ids: unknown) => sql<number>`(
  select other_id from edges where feed_id in (${ids}) union all select feed_id from edges where other_id in (${ids}))`;
