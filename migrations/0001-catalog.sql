-- The role that the service connects as owns these tables, and uses that only for what crosses tenants: looking up a
-- token, creating a tenant and the sweep. All other work runs as xixo_tenant, which row-level security confines.
do $$ begin
  if not exists (select from pg_roles where rolname = 'xixo_tenant') then
    create role xixo_tenant nologin nobypassrls;
  end if;
  perform set_config('role', 'xixo_tenant', true);
  reset role;
exception
  when insufficient_privilege then grant xixo_tenant to current_user;
  -- Roles belong to the server, so another database on it may have made this one just now.
  when unique_violation or duplicate_object then null;
end $$;

create function current_tenant() returns bigint language sql stable as
$$ select nullif(current_setting('xixo.tenant', true), '')::bigint $$;

create table instance (
  id text primary key default left(gen_random_uuid()::text, 8),
  alive_at timestamptz not null default now(),
  -- Nothing, sealed with the secret key. It tells a process whether it has that key.
  key_check text,
  -- The id of the Temporal namespace that has its schedules.
  namespace_id text,
  -- Where the staged files and xixo's own stores are, each with the mark that the service left there.
  homes jsonb not null default '{}'
);
insert into instance default values;

create table tenants (
  id bigint generated always as identity primary key,
  key text not null,
  settings jsonb not null default '{}',
  -- The model whose vectors its passages have or wait for.
  embedded_by text,
  created_at timestamptz not null default now()
);
-- A key names a folder under XIXO_FILESYSTEM_ROOTS, and some file systems ignore case.
create unique index on tenants (lower(key));

create table tokens (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant() references tenants,
  name text not null,
  hash text not null unique,
  scopes text[] not null,
  is_owner boolean not null default false,
  created_at timestamptz not null default now()
);
create unique index on tokens (is_owner) where is_owner;

create table resources (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant() references tenants,
  key text not null,
  type text not null,
  settings jsonb not null,
  -- The settings that are secret, encrypted.
  secrets text,
  internal boolean not null default false,
  from_environment boolean not null default false,
  default_storage boolean not null default false,
  default_backend boolean not null default false,
  accepts text[] not null default '{*/*}',
  max_bytes bigint,
  archived boolean not null default false,
  -- What its last check, sync or call found: whether it was away, and what a person should know.
  away boolean not null default false,
  problem text,
  checked_at timestamptz,
  -- How often it is synced, and the interval that its schedule in Temporal has so far.
  sync_seconds integer,
  scheduled_seconds integer,
  -- When its last whole walk ended, and what the next needs in order to ask only for changes.
  synced_at timestamptz,
  since jsonb,
  unique (tenant_id, key)
);
create unique index on resources (tenant_id) where default_storage;
create unique index on resources (tenant_id) where default_backend;

-- The gates that are closed, to one resource or to all of a tenant's work.
create table gates (
  tenant_id bigint not null default current_tenant(),
  gate text not null,
  resource_id bigint references resources on delete cascade
);

-- Tenants that share a model machine share its lanes, so each may know the others' models.
create function all_backends() returns setof jsonb language sql stable security definer set search_path from current as
$$ select settings from resources where type = 'openai-compatible' and not archived $$;

create table feeds (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant() references tenants,
  type text not null,
  key text not null,
  title text,
  mime text,
  -- The path that it was uploaded to. Its reference says where it is stored, which may differ.
  path text,
  -- The URL that it was fetched from, or that it is a snapshot of.
  source text,
  -- Its newest bytes, and their name in the staging folder until they are placed.
  digest text,
  size bigint,
  staged text,
  parent_id bigint references feeds on delete cascade,
  -- The top-level feed above a child.
  root_id bigint,
  depth integer not null default 0,
  timeout_seconds integer,
  -- The day that a person would give for a feed: a mail's, a photo's or a document's own, else the day it was added.
  date date not null default current_date,
  created_at timestamptz not null default now(),
  changed_at timestamptz not null default now()
);
create index on feeds (tenant_id, id);
create index on feeds (tenant_id, digest);
create index on feeds (parent_id) where parent_id is not null;
create index on feeds (root_id) where root_id is not null;
create unique index on feeds (tenant_id, path) where path is not null;
create unique index on feeds (staged) where staged is not null;
create unique index on feeds (tenant_id, type, key) where type not in ('xixo:file', 'xixo:note');

create table feed_references (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  feed_id bigint not null references feeds on delete cascade,
  resource_id bigint not null references resources,
  role text not null,
  path text not null,
  mime text not null,
  version text not null,
  digest text,
  -- The digest of what xixo itself last wrote there, which alone it may replace.
  written text,
  -- Its bytes are in record_contents.
  kept boolean not null default false,
  changed_at timestamptz not null default now(),
  seen_at timestamptz not null default now(),
  analyzed_at timestamptz,
  gone_at timestamptz,
  unique (feed_id, role),
  unique (resource_id, path)
);
create index on feed_references (tenant_id) where gone_at is not null;

create table record_contents (
  tenant_id bigint not null default current_tenant(),
  reference_id bigint primary key references feed_references on delete cascade,
  content bytea not null
);

-- Files that xixo made and no longer refers to. The sweep deletes them; an original is never listed here.
create table discarded_files (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  resource_id bigint not null references resources,
  path text not null
);

create function discard_file() returns trigger language plpgsql as $$ begin
  insert into discarded_files (tenant_id, resource_id, path)
  select old.tenant_id, id, old.path from resources where id = old.resource_id and internal;
  return null;
end $$;
create trigger discard_file after delete or update of path on feed_references
  for each row execute function discard_file();

create table edges (
  tenant_id bigint not null default current_tenant(),
  -- An edge has no direction. An inferred one belongs to `step` of `feed_id`; a person's has the empty step.
  feed_id bigint not null references feeds on delete cascade,
  other_id bigint not null references feeds on delete cascade,
  step text not null,
  primary key (feed_id, other_id, step)
);
create index on edges (other_id, feed_id);

-- A tag with nothing under it is removed. Whatever files a feed under a tag takes the same lock.
create function prune_tag() returns trigger language plpgsql as $$ begin
  if exists (select from feeds where id = old.other_id and type = 'xixo:tag') then
    perform pg_advisory_xact_lock(hashtextextended('tags', old.tenant_id));
    delete from feeds where id = old.other_id and not exists (select from edges where other_id = old.other_id);
  end if;
  return null;
end $$;
create trigger prune_tag after delete on edges for each row execute function prune_tag();

create table analyses (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  feed_id bigint not null references feeds on delete cascade,
  parent_id bigint references analyses on delete set null,
  cause text not null,
  lane integer not null,
  forced text[] not null default '{}',
  status text not null default 'queued',
  error text,
  -- A child keeps its parent's place in the queue.
  queued_at timestamptz not null default now(),
  created_at timestamptz not null default now(),
  started_at timestamptz,
  finished_at timestamptz,
  deadline_at timestamptz,
  -- What is left of the timeout while the analysis waits again after it has started.
  time_left interval,
  slot text,
  -- The model machine in whose `lane` it waits, from its first call to its last.
  machine text,
  -- What it waits for on that machine, or is doing there.
  errand_step text,
  errand_backend text,
  errand_model text,
  -- The resource of a file that a sync queued. With it, a sync's progress is counted from one index alone.
  synced_from bigint,
  -- Whether the agent may file its feed, and the agent's conversation while it does.
  considered boolean not null default true,
  conversation json,
  workflow text not null default 'pending',
  run_id text,
  log_size integer not null default 0
);
create index on analyses (tenant_id, id);
create index on analyses (feed_id, id);
create index on analyses (parent_id) where parent_id is not null;
create index on analyses (tenant_id, finished_at);
create index on analyses (tenant_id, started_at);
create unique index on analyses (feed_id) where status in ('queued', 'running');
create index on analyses (tenant_id, slot, lane, queued_at, id) where slot is not null;
create index on analyses (id) where workflow <> 'closed';
create index on analyses (machine, lane) where machine is not null;

create function is_waited_for(on_machine text, behind_lane integer) returns boolean
language sql stable security definer set search_path from current as
$$ select exists (select from analyses where machine = on_machine and lane < behind_lane and status <> 'running') $$;

-- One call to a model.
create table turns (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  analysis_id bigint not null references analyses on delete cascade,
  step text not null,
  model text not null,
  request text not null,
  reply text,
  error text,
  started_at timestamptz not null,
  finished_at timestamptz not null default clock_timestamp()
);
create index on turns (analysis_id, id);

-- Feeds whose last analysis missed a model's step. Each is analyzed again when it is due.
create table missed (
  tenant_id bigint not null default current_tenant(),
  feed_id bigint primary key references feeds on delete cascade,
  resource_id bigint not null references resources on delete cascade,
  attempts integer not null,
  due_at timestamptz
);
create index on missed (resource_id, due_at);

-- A sync, a fetch or a snapshot.
create table runs (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  kind text not null,
  resource_id bigint references resources on delete cascade,
  status text not null default 'queued',
  error text,
  feed_id bigint references feeds on delete set null,
  -- What a fetch or a snapshot was asked for. A URL may hold a secret, so it stays here and out of Temporal.
  request jsonb,
  -- Where its walk goes on, and what that has found so far.
  cursor jsonb,
  seen integer not null default 0,
  changed integer not null default 0,
  gone integer not null default 0,
  created_at timestamptz not null default now(),
  finished_at timestamptz
);
create index on runs (tenant_id, id);
create index on runs (id) where status in ('queued', 'running');
create unique index on runs (resource_id) where kind = 'sync' and status in ('queued', 'running');

-- The references that each page of an open sync saw. Marking them one by one would rewrite every row on every sync.
create table run_pages (
  tenant_id bigint not null default current_tenant(),
  run_id bigint not null references runs on delete cascade,
  seen bigint[] not null,
  spared text[] not null
);
create index on run_pages (run_id);

create function announce_run() returns trigger language plpgsql as $$ begin
  perform pg_notify('progress', json_build_object('tenantId', new.tenant_id, 'runId', new.id)::text);
  return null;
end $$;
create trigger announce_run after update of status on runs for each row execute function announce_run();

-- One row for each log line and each change of status.
create table analysis_events (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  analysis_id bigint not null references analyses on delete cascade,
  status text not null,
  line text,
  at timestamptz not null default clock_timestamp()
);
create index on analysis_events (analysis_id, id);

create function record_status() returns trigger language plpgsql as $$ begin
  if tg_op = 'INSERT' or new.status <> old.status then
    insert into analysis_events (tenant_id, analysis_id, status) values (new.tenant_id, new.id, new.status);
  elsif new.workflow = 'closed' then
    perform pg_notify('progress', json_build_object('tenantId', new.tenant_id, 'analysisId', new.id)::text);
  end if;
  return null;
end $$;
create trigger record_status after insert or update of status, workflow on analyses
  for each row execute function record_status();

create function announce_event() returns trigger language plpgsql as $$ begin
  perform pg_notify('progress',
    json_build_object('tenantId', new.tenant_id, 'analysisId', new.analysis_id, 'eventId', new.id)::text);
  return null;
end $$;
create trigger announce_event after insert on analysis_events for each row execute function announce_event();

-- What one run of one step gave. It is stored once; analyses and feeds point at it.
create table step_results (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  name text not null,
  digest text not null,
  -- Everything besides the bytes that the result depends on.
  basis text not null,
  -- Set when the result belongs to one feed and is not shared with others that have the same bytes.
  feed_id bigint references feeds on delete cascade,
  started_at timestamptz not null,
  finished_at timestamptz not null default clock_timestamp(),
  -- json, since jsonb would reorder the keys that become a feed's details.
  result json,
  result_size integer not null,
  error jsonb
);
create index on step_results (tenant_id, digest) where feed_id is null;
create index on step_results (feed_id) where feed_id is not null;

-- The text that a step gave, in pieces.
create table sections (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  result_id bigint not null references step_results on delete cascade,
  page integer,
  label text,
  continues boolean not null,
  size integer not null,
  text text not null
);
create index on sections (result_id);

create table analysis_steps (
  tenant_id bigint not null default current_tenant(),
  analysis_id bigint not null references analyses on delete cascade,
  name text not null,
  result_id bigint not null references step_results on delete cascade,
  cached boolean not null,
  primary key (analysis_id, name)
);
create index on analysis_steps (result_id);

-- A feed's newest valid result for each step, from which its text and details come.
create table feed_steps (
  tenant_id bigint not null default current_tenant(),
  feed_id bigint not null references feeds on delete cascade,
  name text not null,
  result_id bigint not null references step_results on delete cascade,
  primary key (feed_id, name)
);
create index on feed_steps (result_id);

-- The finished parts of a long step, until the step is saved.
create table checkpoints (
  id bigint generated always as identity unique,
  tenant_id bigint not null default current_tenant(),
  digest text not null,
  name text not null,
  basis text not null,
  part integer not null,
  result json not null,
  saved_at timestamptz not null default now(),
  primary key (tenant_id, digest, name, basis, part)
);

revoke execute on function all_backends, is_waited_for from public;
grant execute on function all_backends, is_waited_for to xixo_tenant;

alter table tenants enable row level security;
create policy own_tenant on tenants using (id = current_tenant());
grant select, update (settings, embedded_by) on tenants to xixo_tenant;
grant usage on feeds_id_seq to xixo_tenant;

do $$ declare name text; begin
  foreach name in array array['tokens', 'resources', 'feeds', 'feed_references', 'discarded_files', 'edges', 'analyses',
    'analysis_events', 'step_results', 'sections', 'analysis_steps', 'feed_steps', 'checkpoints',
    'record_contents', 'turns', 'missed', 'runs', 'run_pages', 'gates']
  loop
    execute format('alter table %I enable row level security', name);
    execute format('create policy own_tenant on %I using (tenant_id = current_tenant())', name);
    execute format('grant select, insert, update, delete on %I to xixo_tenant', name);
  end loop;
end $$;
