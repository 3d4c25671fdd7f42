// Analyses as clients see them.
import { expressionBuilder, sql } from "kysely";
import { getAnalysis } from "./analyses.ts";
import type { Tx } from "./database.ts";
import { eventsOf } from "./log.ts";
import { LISTED_RESULT_LIMIT, paged, type Paging } from "./paging.ts";
import type { Cause, Status, Tables } from "./tables.ts";
import { turnsOf } from "./turns.ts";

export interface AnalysisFilter {
  status?: Status[];
  cause?: Cause;
  feed_id?: number;
  failed_step?: string;
}

export async function viewAnalysis(tx: Tx, id: number, resultLimit = 2 ** 31 - 1) {
  const { feed_id, parent_id, cause, status, error, ...analysis } = await getAnalysis(tx, id);
  const { created_at, started_at, finished_at, deadline_at } = analysis;
  return {
    ...{ id, feed_id, parent_id, cause, status, error, created_at, started_at, finished_at, deadline_at },
    log: (await eventsOf(tx, id, 0)).flatMap(({ line }) => line ?? []),
    turns: await turnsOf(tx, id),
    steps: await viewSteps(tx, id, resultLimit),
  };
}

async function viewSteps(tx: Tx, analysisId: number, resultLimit: number) {
  const rows = await tx
    .selectFrom("analysis_steps")
    .innerJoin("step_results", "step_results.id", "result_id")
    .select(["analysis_steps.name", "cached", "started_at", "finished_at", "error"])
    .select(sql`case when result_size <= ${resultLimit} then result end`.as("result"))
    .where("analysis_id", "=", analysisId)
    .orderBy("started_at")
    .execute();
  return Object.fromEntries(
    rows.map(({ name, error, started_at, ...finished }) => [
      name,
      error ? { started_at, error } : { started_at, ...finished },
    ]),
  );
}

export async function listAnalyses(tx: Tx, { status, failed_step, ...exact }: AnalysisFilter, paging: Paging) {
  const where = expressionBuilder<Tables, "analyses">();
  const conditions = [where.and(exact)];
  if (status) conditions.push(where("status", "in", status));
  if (failed_step) {
    const failed = sql<number>`(
      select analysis_id from analysis_steps join step_results on step_results.id = result_id
      where analysis_steps.name = ${failed_step} and error is not null)`;
    conditions.push(where("id", "in", failed));
  }

  const { ids, ...page } = await paged(tx, "analyses", where.and(conditions), paging);
  const analyses = [];
  for (const id of ids) analyses.push(await viewAnalysis(tx, id, LISTED_RESULT_LIMIT));
  return { analyses, ...page };
}
