import { sql } from "kysely";
import type { Analysis } from "./analyses.ts";
import { toJson, type Tx } from "./database.ts";
import type { FileFeed } from "./feeds.ts";
import type { StepError } from "./tables.ts";
import { saveSections, type Sections } from "./text.ts";

/** What a step's result is a result of. */
export interface StepKey {
  name: string;
  digest: string;
  basis: string;
}

/** A step gives a result, an error, or both when it could read only a part. */
export interface StepRun {
  startedAt: Date;
  /** It belongs to this feed, and is not shared with others that have the same bytes. */
  own?: boolean;
  result?: unknown;
  sections?: Sections;
  error?: StepError;
}

export async function saveStep(tx: Tx, analysis: Analysis, key: StepKey, run: StepRun): Promise<number> {
  const result = run.result === undefined ? null : toJson(run.result);
  const { id } = await tx
    .insertInto("step_results")
    .values({
      ...key,
      feed_id: run.own ? analysis.feed_id : null,
      started_at: run.startedAt,
      result,
      result_size: result?.length ?? 0,
      error: run.error ? toJson(run.error) : null,
    })
    .returning("id")
    .executeTakeFirstOrThrow();
  recordStep(tx, analysis, { id, name: key.name }, false);
  if (result !== null) describeFeed(tx, analysis.feed_id, key.name, id);
  await saveSections(tx, id, run.sections ?? []);
  return id;
}

/** Saves a step that is about a feed and not about its bytes. */
export const saveOwnStep = (tx: Tx, analysis: Analysis, name: string, run: StepRun) =>
  saveStep(tx, analysis, { name, digest: "", basis: "" }, { ...run, own: true });

/** Points an analysis and its feed at a saved result. */
export function reuseStep(tx: Tx, analysis: Analysis, saved: { id: number; name: string }): void {
  recordStep(tx, analysis, saved, true);
  describeFeed(tx, analysis.feed_id, saved.name, saved.id);
}

function recordStep(tx: Tx, analysis: Analysis, { id, name }: { id: number; name: string }, cached: boolean): void {
  void tx.send(sql`
    insert into analysis_steps (analysis_id, name, result_id, cached) values (${analysis.id}, ${name}, ${id}, ${cached})
    on conflict (analysis_id, name) do update set result_id = excluded.result_id, cached = excluded.cached`);
}

function describeFeed(tx: Tx, feedId: number, name: string, resultId: number): void {
  void tx.send(sql`
    insert into feed_steps (feed_id, name, result_id) values (${feedId}, ${name}, ${resultId})
    on conflict (feed_id, name) do update set result_id = excluded.result_id`);
}

export interface SavedStep extends StepKey {
  id: number;
  own: boolean;
  failed: boolean;
}

const SAVED = sql`id, step_results.name, digest, basis, feed_id is not null as own, error is not null as failed`;

/** Every run of a step on a feed's present bytes, newest first: its own, and those that it shares, locked against pruning. */
export async function savedSteps(tx: Tx, feed: FileFeed): Promise<SavedStep[]> {
  const { rows } = await sql<SavedStep>`
    select * from (
      select ${SAVED} from step_results where feed_id is null and digest = ${feed.digest} for key share) as shared
    union all
    select ${SAVED} from step_results
    where feed_id = ${feed.id} and finished_at > (select changed_at from feeds where id = ${feed.id})
    order by id desc`.execute(tx);
  return rows;
}

/** The steps that an analysis has so far, without their results. */
export const stepsOf = (tx: Tx, analysisId: number) =>
  tx
    .selectFrom("analysis_steps")
    .innerJoin("step_results", "step_results.id", "result_id")
    .select(["id", "analysis_steps.name", "error"])
    .where("analysis_id", "=", analysisId)
    .execute();

export function forgetSteps(tx: Tx, analysisId: number): void {
  void tx.send(tx.deleteFrom("analysis_steps").where("analysis_id", "=", analysisId));
}

export function forgetFailedSteps(tx: Tx, analysisId: number): void {
  void tx.send(sql`
    delete from analysis_steps using step_results
    where analysis_id = ${analysisId} and step_results.id = result_id and error is not null`);
}

/** A query for the results that describe a feed now. */
export const feedResults = (tx: Tx, feedId: number) =>
  tx
    .selectFrom("feed_steps")
    .innerJoin("step_results", "step_results.id", "result_id")
    .select(["id", "feed_steps.name"])
    .where("feed_steps.feed_id", "=", feedId);

export async function feedResult(tx: Tx, feedId: number, name: string): Promise<unknown> {
  return (await feedResults(tx, feedId).select("result").where("feed_steps.name", "=", name).executeTakeFirst())
    ?.result;
}

export async function hasResult(tx: Tx, feedId: number, name: string): Promise<boolean> {
  return (await feedResults(tx, feedId).where("feed_steps.name", "=", name).executeTakeFirst()) !== undefined;
}

export async function resultOf(tx: Tx, id: number): Promise<unknown> {
  return (await tx.selectFrom("step_results").select("result").where("id", "=", id).executeTakeFirstOrThrow()).result;
}
