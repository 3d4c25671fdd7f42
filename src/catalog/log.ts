import { sql } from "kysely";
import { storable, type Tx } from "./database.ts";

const LINE_LIMIT = 2000;
const LOG_LIMIT = 256_000;

/** Adds a line to an analysis's log, unless the log is full. */
export function log(tx: Tx, analysisId: number, text: string): void {
  const line = storable(text.slice(0, LINE_LIMIT)).replace(/[\r\n]+/g, " ");
  const size = line.length + 1;
  void tx.send(sql`
    with room as (
      update analyses set log_size = least(log_size + ${size}, ${LOG_LIMIT + 1})
      where id = ${analysisId} and log_size <= ${LOG_LIMIT} returning id, status, log_size)
    insert into analysis_events (analysis_id, status, line)
    select id, status, ${line} from room where log_size <= ${LOG_LIMIT}`);
}

const events = (tx: Tx) =>
  tx
    .selectFrom("analysis_events as events")
    .innerJoin("analyses", "analyses.id", "events.analysis_id")
    .select(["events.id", "analysis_id", "feed_id", "events.status", "line", "at"])
    .orderBy("events.id");

export const eventsOf = (tx: Tx, analysisId: number, after: number) =>
  events(tx).where("analysis_id", "=", analysisId).where("events.id", ">", after).execute();

export const eventsWithIds = (tx: Tx, ids: number[]) =>
  events(tx)
    .where(sql<boolean>`events.id = any(${ids})`)
    .execute();
