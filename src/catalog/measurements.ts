// What the metrics are made of. It is kept in Postgres, so it is the same from whichever process it is read.
import { sql } from "kysely";
import type { Catalog } from "./database.ts";

/** One series of a metric. A histogram's has, for each bucket, how many took no longer than its bound. */
export interface Series {
  metric: string;
  labels: Record<string, string>;
  value: number;
  seconds?: number;
  buckets?: [bound: number, count: number][];
}

/** A call that a model answers counts as a load when the last answer on that machine was another model's. */
export async function countCall(
  { asOwner }: Catalog,
  { machine, model }: { machine: string; model: string },
  { started_at, error }: { started_at: Date; error?: string },
): Promise<void> {
  const labels = sql`${JSON.stringify({ machine, model })}::jsonb`;
  if (error !== undefined) {
    await sql`insert into measurements (metric, labels) values ('model_failures_total', ${labels})`.execute(asOwner);
    return;
  }
  await sql`
    with loaded as (
      insert into loaded_models values (${machine}, ${model})
      on conflict (machine) do update set model = excluded.model where loaded_models.model <> excluded.model
      returning true),
    counted as (insert into measurements (metric, labels) select 'model_loads_total', ${labels} from loaded)
    select measure('model_call_duration_seconds', ${labels},
      make_interval(secs => ${(Date.now() - started_at.getTime()) / 1000}))`.execute(asOwner);
}

/** One statement, so a reader sees the rows or their sum and never both. A row that another fold has is left to it. */
export async function foldMeasurements({ asOwner }: Catalog): Promise<void> {
  await sql`
    with folded as (
      delete from measurements where ctid = any(array(
        select ctid from measurements
        where (metric, labels, coalesce(bucket, 0)) in (
          select metric, labels, coalesce(bucket, 0) from measurements group by 1, 2, 3 having count(*) > 1)
        limit 100000 for update skip locked))
      returning *)
    insert into measurements
    select metric, labels, bucket, sum(count), sum(milliseconds) from folded group by 1, 2, 3`.execute(asOwner);
}

/** What has been counted since the database was made. */
export async function totals({ asOwner }: Catalog): Promise<Series[]> {
  const { rows } = await sql<Series>`
    with summed as (
      select metric, labels, bucket, sum(count) as count, sum(milliseconds) as ms from measurements group by 1, 2, 3),
    series as (
      select metric, labels, sum(count)::bigint as value, (sum(ms) / 1000)::float8 as seconds,
        array_agg(bucket) as bounds, array_agg(count) as counts
      from summed group by 1, 2)
    select metric, labels, value, seconds, (
      select json_agg(json_build_array(le, (
        select coalesce(sum(count), 0) from unnest(bounds, counts) as seen (bound, count) where bound <= le)) order by le)
      from unnest(duration_buckets()) as le) as buckets
    from series order by 1, 2`.execute(asOwner);
  return rows;
}

/** How things stand now. Each part reads only open analyses, staged feeds or resources. */
export async function levels({ asOwner }: Catalog): Promise<Series[]> {
  const { rows } = await sql<Series>`
    with open as (
      select status, lane, case when slot = 'wanted' then 'reading' else machine end as queue,
        count(*) as count, min(created_at) as oldest
      from analyses where status in ('queued', 'running') group by 1, 2, 3),
    staged as (select count(*), coalesce(sum(size), 0) as bytes from feeds where staged is not null)
    select metric, labels, value::float8 from (
      select 'queue_depth', jsonb_build_object('queue', queue, 'lane', lane::text), sum(count)
      from open where status = 'queued' and queue is not null group by queue, lane
      union all
      select 'analyses_open', jsonb_build_object('status', status), coalesce(sum(count), 0)
      from unnest('{queued,running}'::text[]) as status left join open using (status) group by status
      union all
      select 'oldest_queued_seconds', '{}', greatest(0, extract(epoch from now() - min(oldest)))
      from open where status = 'queued'
      union all select 'staged_files', '{}', count from staged
      union all select 'staged_bytes', '{}', bytes from staged
      union all
      select 'resources_away', jsonb_build_object('type', type), count(*) filter (where away)
      from resources where not archived group by type
      union all select 'worker_silence_seconds', '{}', greatest(0, extract(epoch from now() - alive_at)) from instance
    ) as levels (metric, labels, value)`.execute(asOwner);
  return rows;
}
