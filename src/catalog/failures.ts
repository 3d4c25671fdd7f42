// Which analyses a filter means, and the failures among those that are still a feed's newest word.
import { type Expression, sql, type SqlBool } from "kysely";
import { OPEN, SUPERSEDED } from "./analyses.ts";
import type { Tx } from "./database.ts";
import { type Cause, type Status, STATUSES } from "./tables.ts";

export interface AnalysisFilter {
  status?: Status[];
  cause?: Cause;
  feed_id?: number;
  /** These three describe one failed step. */
  failed_step?: string;
  kind?: string;
  message?: string;
  error?: string;
  current?: boolean;
}

/** An analysis that only followed an edge, or that a person stopped, says nothing new about the file. */
const CURRENT = sql`not exists (
  select from analyses as newer where newer.feed_id = analyses.feed_id and newer.id > analyses.id
    and (newer.cause <> 'edge' or analyses.cause = 'edge') and (newer.status <> 'cancelled' or newer.error is not null))`;

const FAILED_STEPS = sql`(
  select analysis_id, analysis_steps.name as step, error ->> 'kind' as kind, error ->> 'message' as message
  from analysis_steps join step_results on step_results.id = result_id where error is not null and not cached) as failed`;

/** Messages that differ only in a page, a size or a time have one cause. */
const gistOf = (message: unknown) => sql`regexp_replace(${message}, '[0-9]+([.,][0-9]+)*', '0', 'g')`;

const allOf = (conditions: unknown[]) =>
  sql<SqlBool>`${sql.join([sql`true`, ...conditions.filter(Boolean)], sql` and `)}`;

/** A condition on `analyses`. */
export function analysesMatching(filter: AnalysisFilter): Expression<SqlBool> {
  const { status, cause, feed_id, failed_step, kind, message, error, current } = filter;
  const ofStep = [
    failed_step && sql`step = ${failed_step}`,
    kind && sql`kind = ${kind}`,
    message !== undefined && sql`${gistOf(sql`message`)} = ${gistOf(message)}`,
  ];
  return allOf([
    status && sql`analyses.status = any(${status})`,
    cause && sql`analyses.cause = ${cause}`,
    feed_id && sql`analyses.feed_id = ${feed_id}`,
    ofStep.some(Boolean) && sql`analyses.id in (select analysis_id from ${FAILED_STEPS} where ${allOf(ofStep)})`,
    error !== undefined && sql`analyses.error is not null and ${gistOf(sql`analyses.error`)} = ${gistOf(error)}`,
    current && CURRENT,
  ]);
}

/** The feeds that have a matching analysis and no other work open, each with the newest that matches. */
export const feedsAnalyzed = (tx: Tx, filter: AnalysisFilter) =>
  tx
    .selectFrom("analyses")
    .innerJoin("feeds", "feeds.id", "feed_id")
    .select(["feeds.id", "mime", sql<number>`max(analyses.id)`.as("analysis_id")])
    .where(analysesMatching(filter))
    .where(
      sql<boolean>`not exists (
      select from analyses as open where feed_id = feeds.id and status in ('queued', 'running') and cause <> 'edge')`,
    )
    .groupBy("feeds.id")
    .orderBy("feeds.id")
    .execute();

const ENDED = STATUSES.filter((status) => !OPEN.includes(status));

/**
 * The largest group first. An analysis that failed, expired or was gated is listed with no step and its status as the
 * kind, unless a step already tells of the same error.
 */
export async function listFailures(tx: Tx) {
  const { rows } = await sql<{ step: string | null; kind: string; message: string; count: number }>`
    select step, kind, (array_agg(message order by id desc))[1] as message, count(distinct feed_id) as count from (
      select id, feed_id, step, kind, message from analyses join ${FAILED_STEPS} on analysis_id = id
      where status = any(${ENDED}) and ${CURRENT}
      union all
      select id, feed_id, null, status, error from analyses
      where error is not null and error <> ${SUPERSEDED} and status = any(${ENDED}) and ${CURRENT}
        and not exists (select from ${FAILED_STEPS} where analysis_id = analyses.id and message = analyses.error)
    ) as failures
    group by step, kind, ${gistOf(sql`message`)} order by count desc, step, message`.execute(tx);

  return rows.map(({ step, kind, message, count }) => {
    const filter = step ? { status: ENDED.join(), failed_step: step, kind, message } : { status: kind, error: message };
    return { step, kind, message, count, filter: { ...filter, current: true } };
  });
}
