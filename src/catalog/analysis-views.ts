// Analyses as clients see them.
import { sql } from "kysely";
import type { Tx } from "./database.ts";
import { type AnalysisFilter, analysesMatching } from "./failures.ts";
import { LISTED_RESULT_LIMIT, paged, type Paging } from "./paging.ts";
import { notFound } from "./refusal.ts";

export async function viewAnalysis(tx: Tx, id: number) {
  const [view] = await views(tx, [id], 2 ** 31 - 1);
  return view ?? notFound(`analysis ${id}`);
}

export async function listAnalyses(tx: Tx, filter: AnalysisFilter, paging: Paging) {
  const { ids, ...page } = await paged(tx, "analyses", analysesMatching(filter), paging);
  return { analyses: await views(tx, ids, LISTED_RESULT_LIMIT), ...page };
}

/** Four queries, however many analyses there are. */
async function views(tx: Tx, ids: number[], resultLimit: number) {
  const theirs = sql<boolean>`analysis_id = any(${ids})`;
  const analyses = await tx
    .selectFrom("analyses")
    .select(["id", "feed_id", "parent_id", "cause", "status", "error", "run_id"])
    .select(["created_at", "started_at", "finished_at", "deadline_at"])
    .where(sql<boolean>`id = any(${ids})`)
    .orderBy("id", "desc")
    .execute();
  const eventsOf = await byAnalysis(
    tx.selectFrom("analysis_events").select(["analysis_id", "line"]).where(theirs).orderBy("id"),
  );
  const turnsOf = await byAnalysis(tx.selectFrom("turns").selectAll().where(theirs).orderBy("id"));
  const stepsOf = await byAnalysis(
    tx
      .selectFrom("analysis_steps")
      .innerJoin("step_results", "step_results.id", "result_id")
      .select(["analysis_id", "analysis_steps.name", "cached", "started_at", "finished_at", "error"])
      .select(sql`case when result_size <= ${resultLimit} then result end`.as("result"))
      .where(theirs)
      .orderBy("started_at"),
  );

  return analyses.map((analysis) => ({
    ...analysis,
    log: eventsOf(analysis.id).flatMap(({ line }) => line ?? []),
    turns: turnsOf(analysis.id),
    steps: Object.fromEntries(
      stepsOf(analysis.id).map(({ name, error, started_at, finished_at, cached, result }) => [
        name,
        error ? { started_at, error } : { started_at, finished_at, cached, result },
      ]),
    ),
  }));
}

async function byAnalysis<Row extends { analysis_id: number }>(query: { execute(): Promise<Row[]> }) {
  const groups = new Map<number, Row[]>();
  for (const row of await query.execute()) {
    if (!groups.get(row.analysis_id)?.push(row)) groups.set(row.analysis_id, [row]);
  }
  return (id: number) => groups.get(id) ?? [];
}
