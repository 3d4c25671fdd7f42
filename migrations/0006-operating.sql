-- What has happened so far, for the metrics of every process. Each event adds a row, so that no writer waits for
-- another. The rows of one series are summed when they are read, and folded into one from time to time.
create table measurements (
  metric text not null,
  labels jsonb not null,
  -- The histogram bucket's upper bound in seconds, or null past the last bucket and for what is only counted.
  bucket numeric,
  count bigint not null default 1,
  -- Whole, since a sum of floats depends on its order and could go down by a hair when rows are folded.
  milliseconds bigint not null default 0
);

create function duration_buckets() returns numeric[] language sql immutable as
$$ select '{0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600}'::numeric[] $$;

create function measure(metric text, labels jsonb, took interval) returns void language plpgsql as $$
declare ms bigint := greatest(0, extract(epoch from took) * 1000);
begin
  insert into measurements (metric, labels, bucket, milliseconds)
  values (metric, labels, (duration_buckets())[width_bucket((ms - 0.5) / 1000, duration_buckets()) + 1], ms);
end $$;

-- Triggers, so that counting costs an analysis no round trip and is undone with what it counted.
create function measure_step() returns trigger language plpgsql security definer set search_path from current as $$ begin
  if new.error is null then
    perform measure('step_duration_seconds', jsonb_build_object('step', new.name), new.finished_at - new.started_at);
  else
    insert into measurements (metric, labels)
    values ('step_failures_total', jsonb_build_object('step', new.name, 'kind', new.error ->> 'kind'));
  end if;
  return null;
end $$;
create trigger measure_step after insert on step_results for each row execute function measure_step();

create function count_ending() returns trigger language plpgsql security definer set search_path from current as $$ begin
  insert into measurements (metric, labels)
  values (tg_table_name || '_ended_total', jsonb_build_object('status', new.status, tg_argv[0], to_jsonb(new) -> tg_argv[0]));
  return null;
end $$;
create trigger count_ending after update of status on analyses for each row
  when (old.status in ('queued', 'running') and new.status not in ('queued', 'running'))
  execute function count_ending('cause');
create trigger count_ending after update of status on runs for each row
  when (old.status in ('queued', 'running') and new.status not in ('queued', 'running'))
  execute function count_ending('kind');

-- The model that last answered on each machine.
create table loaded_models (machine text primary key, model text not null);

-- How far pruning has come in each table, and when it goes on.
create table prunings (
  name text primary key,
  after bigint not null default 0,
  due_at timestamptz not null default now()
);
insert into prunings (name) values ('analyses'), ('step_results'), ('checkpoints'), ('runs'), ('turns');

-- They span tenants. With no policy and no grant, only their owner can read them.
alter table measurements enable row level security;
alter table loaded_models enable row level security;
alter table prunings enable row level security;
