// What a tenant's work is doing just now. It reads only the open analyses, so its cost does not grow with the catalog.
import { sql } from "kysely";
import type { Tx } from "./database.ts";
import type { Status } from "./tables.ts";

interface Counts {
  queued: number;
  running: number;
}

const OPEN_ANALYSES = sql`analyses where status in ('queued', 'running')`;
const COUNTS = sql`
  count(*) filter (where status = 'queued') as queued, count(*) filter (where status = 'running') as running`;

export async function viewActivity(tx: Tx) {
  const reading = await sql<Counts>`select ${COUNTS} from ${OPEN_ANALYSES} and machine is null`.execute(tx);
  const lanes = await sql<Counts & { backend: string; lane: number; model: string }>`
    select errand_backend as backend, lane, errand_model as model, ${COUNTS}
    from ${OPEN_ANALYSES} and machine is not null group by 1, 2, 3 order by 1, 2, 3`.execute(tx);
  const atWork = await sql<{
    backend: string;
    model: string;
    step: string;
    feed_id: number;
    analysis_id: number;
    title: string;
  }>`
    select errand_backend as backend, errand_model as model, errand_step as step, feed_id, analyses.id as analysis_id,
      coalesce(title, key) as title
    from analyses join feeds on feeds.id = feed_id
    where status = 'running' and machine is not null order by analyses.id`.execute(tx);
  const [counts = { queued: 0, running: 0 }] = reading.rows;
  return { reading: counts, lanes: lanes.rows, at_work: atWork.rows, syncs: await syncsUnderWay(tx) };
}

/** Each resource's last sync, for as long as it walks or the files that it found are being read. */
async function syncsUnderWay(tx: Tx) {
  const { rows } = await sql<{
    run_id: number;
    resource: string;
    status: Status;
    seen: number;
    changed: number;
    unread: number;
  }>`
    with waiting as materialized (select synced_from, count(*) as unread from ${OPEN_ANALYSES} group by synced_from)
    select last.id as run_id, key as resource, status, seen, changed, coalesce(unread, 0) as unread
    from resources left join waiting on synced_from = resources.id,
      lateral (select * from runs where resource_id = resources.id and kind = 'sync' order by id desc limit 1) as last
    where status in ('queued', 'running') or unread > 0 order by key`.execute(tx);
  return rows;
}
