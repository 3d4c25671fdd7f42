import { type Insertable, type Selectable, sql, type UpdateObject } from "kysely";
import { NOW, type Tx } from "./database.ts";
import { queueDeadline } from "./deadlines.ts";
import { notFound } from "./refusal.ts";
import type { Cause, Status, Tables } from "./tables.ts";

export type Analysis = Selectable<Tables["analyses"]>;
type NewAnalysis = Pick<
  Insertable<Tables["analyses"]>,
  "feed_id" | "cause" | "lane" | "forced" | "parent_id" | "queued_at" | "considered" | "slot"
>;

export const SUPERSEDED = "superseded by a newer analysis";
export const OPEN: Status[] = ["queued", "running"];
export const SETTLED: Status[] = ["done", "failed"];
export const isOpen = ({ status }: { status: Status }) => OPEN.includes(status);

/** An ask is done once its answer is saved, and its workflow then goes on to the title. */
export const isAtWork = (analysis: Analysis) =>
  isOpen(analysis) || (analysis.status === "done" && analysis.workflow === "open");

const analyses = (tx: Tx) => tx.selectFrom("analyses").selectAll();

export const findAnalysis = (tx: Tx, id: number) => analyses(tx).where("id", "=", id).executeTakeFirst();

export const getAnalysis = async (tx: Tx, id: number) => (await findAnalysis(tx, id)) ?? notFound(`analysis ${id}`);

export const newestAnalysisOf = (tx: Tx, feedId: number) =>
  analyses(tx).where("feed_id", "=", feedId).orderBy("id", "desc").limit(1).executeTakeFirst();

/** Whether the feed has had no analysis since, besides those that only followed an edge. */
export async function isLastWord(tx: Tx, { id, feed_id }: Analysis): Promise<boolean> {
  const later = analyses(tx).where("feed_id", "=", feed_id).where("id", ">", id).where("cause", "<>", "edge");
  return (await later.limit(1).executeTakeFirst()) === undefined;
}

export const childAnalysisOf = (tx: Tx, parentId: number, feedId: number) =>
  analyses(tx).where("parent_id", "=", parentId).where("feed_id", "=", feedId).executeTakeFirst();

export const createAnalysis = (tx: Tx, analysis: NewAnalysis, queueSeconds: number) =>
  tx
    .insertInto("analyses")
    .values({ ...analysis, deadline_at: queueDeadline(queueSeconds) })
    .returningAll()
    .executeTakeFirstOrThrow();

/** Opens an `edge` analysis of each of these locked feeds that has none open, for the sweep to start. */
export async function openEdgeAnalyses(tx: Tx, feedIds: number[], lane: number): Promise<void> {
  await sql`
    insert into analyses (feed_id, cause, lane) select id, 'edge', ${lane} from feeds
    where id = any(${feedIds}) and type not in ('xixo:tag', 'xixo:mime') on conflict do nothing`.execute(tx);
}

/**
 * Bulk analyses join the queue for a slot at once, and each one's workflow is started when its turn comes. Pictures and
 * recordings take longest and give the least text, so they let ten minutes' worth of other files go first.
 */
export async function queueAnalyses(
  tx: Tx,
  feeds: { feed_id: number; lane: number }[],
  cause: Cause,
  queueSeconds: number,
): Promise<number> {
  await supersedeEdgeAnalyses(
    tx,
    feeds.map(({ feed_id }) => feed_id),
  );
  // The lock passes over a feed that is being forgotten.
  const { numAffectedRows } = await sql`
    insert into analyses (feed_id, lane, cause, slot, deadline_at, queued_at, synced_from)
    select feed_id, lane, ${cause}, 'wanted', ${queueDeadline(queueSeconds)},
      now() + case when mime ~ '^(image|audio|video)/' then interval '10 minutes' else '0' end,
      (select resource_id from feed_references where feed_id = feeds.id and role = 'original' and ${cause === "sync"})
    from json_to_recordset(${JSON.stringify(feeds)}) as queued (feed_id bigint, lane integer)
    join feeds on feeds.id = feed_id order by feed_id for key share of feeds
    on conflict do nothing`.execute(tx);
  return Number(numAffectedRows);
}

export const updateAnalysis = (tx: Tx, id: number, changes: UpdateObject<Tables, "analyses">) =>
  tx.updateTable("analyses").set(changes).where("id", "=", id).returningAll().executeTakeFirstOrThrow();

/** Ends an analysis that is open, and says whether it was. A slot that it holds stays taken until its workflow stops. */
export async function endAnalysis(tx: Tx, id: number, status: Status, error: string | null = null): Promise<boolean> {
  const { numUpdatedRows } = await tx
    .updateTable("analyses")
    .set({ status, error, finished_at: NOW, slot: sql`nullif(slot, 'wanted')`, machine: null, conversation: null })
    .where("id", "=", id)
    .where("status", "in", OPEN)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** Ends the analyses of children whose workflows have not begun, and now never will. */
export function abandonChildren(tx: Tx, parentId: number): void {
  void tx.send(
    tx
      .updateTable("analyses")
      .set({ status: "cancelled", error: "its parent ended first", finished_at: NOW, workflow: "closed" })
      .where("parent_id", "=", parentId)
      .where("workflow", "=", "pending")
      .where("status", "in", OPEN),
  );
}

/** So that a parent which starts again opens new analyses for the children that failed or were stopped. */
export async function disownUnfinishedChildren(tx: Tx, parentId: number): Promise<void> {
  await tx
    .updateTable("analyses")
    .set({ parent_id: null })
    .where("parent_id", "=", parentId)
    .where("status", "not in", [...OPEN, "done"])
    .execute();
}

/** The sweep stops their workflows. */
export async function supersedeEdgeAnalyses(tx: Tx, feedIds: number[]): Promise<void> {
  await sql`
    update analyses set status = 'cancelled', error = ${SUPERSEDED}, finished_at = now()
    where feed_id = any(${feedIds}) and cause = 'edge' and status in ('queued', 'running')
  `.execute(tx);
}
