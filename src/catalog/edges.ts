// An edge has no direction, but one to a tag or a content type always has that as its `other_id`.
import { sql } from "kysely";
import type { Tx } from "./database.ts";
import { lockTags } from "./tags.ts";

/** The step of an edge that a person made. */
export const BY_PERSON = "";

const tagsIn = (ids: number[]) => sql`(select id, key from feeds where type = 'xixo:tag' and id = any(${ids})) as tags`;

/** A tag that a person took off the feed comes back only by a person's hand. */
export function addEdges(tx: Tx, feedId: number, step: string, otherIds: number[]): void {
  if (step === BY_PERSON) {
    void tx.send(sql`
      delete from refused_tags using ${tagsIn(otherIds)}
      where feed_id = ${feedId} and refused_tags.key = tags.key`);
  }
  void tx.send(sql`
    with refused as (select id from refused_tags join ${tagsIn(otherIds)} using (key) where feed_id = ${feedId}),
      made_in_vain as (
        delete from feeds where id in (table refused) and not exists (select from edges where other_id = feeds.id))
    insert into edges (feed_id, other_id, step)
    select ${feedId}, id, ${step} from unnest(${otherIds}::bigint[]) as id where id not in (table refused)
    on conflict do nothing`);
}

/** Replaces the edges that one step inferred for a feed. Edges that a person made stay. */
export function inferEdges(tx: Tx, feedId: number, step: string, otherIds: number[]): void {
  addEdges(tx, feedId, step, otherIds);
  void tx.send(sql`delete from edges where feed_id = ${feedId} and step = ${step} and other_id <> all(${otherIds})`);
}

/** A person may remove any edge. A step may remove only those that were inferred for its own feed. */
export async function removeEdges(tx: Tx, feedId: number, step: string, otherIds: number[]): Promise<void> {
  await lockTags(tx);
  if (step === BY_PERSON) {
    await sql`
      insert into refused_tags (feed_id, key) select ${feedId}, key from ${tagsIn(otherIds)}
      on conflict do nothing`.execute(tx);
  }
  await sql`
    delete from edges where feed_id = ${feedId} and other_id = any(${otherIds}) and (step <> '' or ${step} = '')
      or other_id = ${feedId} and feed_id = any(${otherIds}) and ${step} = ''`.execute(tx);
}

/** Each run of the agent has a step of its own, so that the last one's edges stay until this one has succeeded. */
export const agentStep = (analysisId: number) => `agent ${analysisId}`;

export async function dropEarlierAgentEdges(tx: Tx, feedId: number, analysisId: number): Promise<void> {
  await lockTags(tx);
  await sql`
    delete from edges where feed_id = ${feedId} and step like 'agent %' and step <> ${agentStep(analysisId)}`.execute(
    tx,
  );
}

/** A subquery for the ids of the feeds that are joined to any of `ids`. */
export const neighboursOf = (ids: unknown) => sql<number>`(
  select other_id from edges where feed_id in (${ids}) union all select feed_id from edges where other_id in (${ids}))`;

/** A query for the files, notes and addresses that are joined to any of these feeds. */
export const connectedTo = (tx: Tx, ids: number[]) =>
  tx
    .selectFrom("feeds")
    .select("id")
    .where("id", "in", neighboursOf(sql`select unnest(${ids}::bigint[])`))
    .where("type", "not in", ["xixo:tag", "xixo:mime"]);
