// An analysis's deadline lives here, where progress and downtime can move it. Its workflow sleeps until the deadline
// that it last heard of, and then asks again.
import { sql } from "kysely";
import type { Catalog, Tx } from "./database.ts";

const DEFAULT_TIMEOUT_SECONDS = 10 * 60;
export const USUAL_ASK_SECONDS = 120;
export const DAY_SECONDS = 24 * 60 * 60;
/** Workers report every few seconds, so a longer silence was an outage. */
const LONGEST_SILENCE_SECONDS = 15;
/** How long Temporal takes to notice the activities that an outage cut off, and hand them out again. */
const RECOVERY_SECONDS = 30;

export const fromNow = (seconds: number) => sql<Date>`clock_timestamp() + make_interval(secs => ${seconds})`;

export const queueDeadline = (seconds: number) => (seconds > 0 ? fromNow(seconds) : null);

const feedTimeout = sql`(select timeout_seconds from feeds where feeds.id = analyses.feed_id)`;

/** The changes to an analysis that start its timeout, or start it again where it was paused. */
export const RUNNING = {
  status: "running",
  started_at: sql<Date>`coalesce(started_at, clock_timestamp())`,
  deadline_at: sql<Date>`clock_timestamp()
    + coalesce(time_left, make_interval(secs => coalesce(${feedTimeout}, ${DEFAULT_TIMEOUT_SECONDS})))`,
} as const;

/** The changes that pause it, since waiting is not running time. */
export const WAITING = {
  status: "queued",
  time_left: sql`deadline_at - clock_timestamp()`,
  deadline_at: null,
} as const;

export async function pause(tx: Tx, analysisId: number): Promise<void> {
  await tx.updateTable("analyses").set(WAITING).where("id", "=", analysisId).where("status", "=", "running").execute();
}

export async function resume(tx: Tx, analysisId: number): Promise<void> {
  await tx
    .updateTable("analyses")
    .set(RUNNING)
    .where("id", "=", analysisId)
    .where("status", "in", ["queued", "running"])
    .execute();
}

/** Gives an analysis that is waiting this long to run, in place of the default timeout. */
export async function allowTime(tx: Tx, analysisId: number, seconds: number): Promise<void> {
  await sql`update analyses set time_left = make_interval(secs => ${seconds}) where id = ${analysisId}`.execute(tx);
}

/** Moves a deadline on, up to a day from the start, and says how far off it is. One that a person set does not move. */
export async function extendDeadline(tx: Tx, analysisId: number, seconds: number): Promise<number | null> {
  const { numAffectedRows } = await sql`
    update analyses set deadline_at = least(
      greatest(deadline_at, clock_timestamp()) + make_interval(secs => ${Math.min(seconds, DAY_SECONDS)}),
      started_at + make_interval(secs => ${DAY_SECONDS}))
    where id = ${analysisId} and ${feedTimeout} is null`.execute(tx);
  return numAffectedRows ? timeLeft(tx, analysisId) : null;
}

/** Progress starts the default timeout afresh. An ask's time, and a timeout that a person set, are kept to. */
export function noteProgress(tx: Tx, analysisId: number): void {
  void tx.send(
    tx
      .updateTable("analyses")
      .set({ deadline_at: fromNow(DEFAULT_TIMEOUT_SECONDS) })
      .where("id", "=", analysisId)
      .where("status", "=", "running")
      .where("cause", "<>", "ask")
      .where(feedTimeout, "is", null),
  );
}

/** Counts an analysis's time in the queue from the moment that the tenant's queue last moved. */
export async function waitWhileQueueMoves(tx: Tx, analysisId: number, queueSeconds: number): Promise<void> {
  await sql`
    update analyses set deadline_at = greatest(
      deadline_at,
      greatest((select max(started_at) from analyses), (select max(finished_at) from analyses where started_at is not null))
        + make_interval(secs => ${queueSeconds}))
    where id = ${analysisId} and started_at is null and deadline_at is not null`.execute(tx);
}

/** Milliseconds until the deadline, or null when there is none. */
export async function timeLeft(tx: Tx, analysisId: number): Promise<number | null> {
  const { ms } = await tx
    .selectFrom("analyses")
    .select(sql<number | null>`ceil(extract(epoch from deadline_at - clock_timestamp()) * 1000)::bigint`.as("ms"))
    .where("id", "=", analysisId)
    .executeTakeFirstOrThrow();
  return ms;
}

/** Records that a worker is alive. If none was for a while, every open analysis gets that time back. */
export async function reportAlive(catalog: Catalog): Promise<void> {
  await sql`
    with silence as (select now() - alive_at as span from instance for update),
      report as (update instance set alive_at = now() from silence returning span)
    update analyses set deadline_at = deadline_at + span + make_interval(secs => ${RECOVERY_SECONDS}) from report
    where span > make_interval(secs => ${LONGEST_SILENCE_SECONDS}) and status in ('queued', 'running')
  `.execute(catalog.asOwner);
}
