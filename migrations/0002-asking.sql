-- One question of an asked note, and its answer. The conversation outlives its analyses.
create table exchanges (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  feed_id bigint not null references feeds on delete cascade,
  analysis_id bigint references analyses on delete set null,
  question text not null,
  answer text,
  -- Why there is no answer.
  error text,
  -- Whether the answer came from the catalog or the web.
  source text,
  drew_on jsonb not null default '[]',
  unverified text[] not null default '{}',
  asked_at timestamptz not null default now()
);
create index on exchanges (feed_id, id);
create index on exchanges (analysis_id);

-- A saved prompt. When its feed is forgotten, the row stays until its schedule in Temporal has been deleted.
create table addresses (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  feed_id bigint unique references feeds on delete set null,
  prompt text not null,
  turns integer not null,
  schedule jsonb,
  paused boolean not null,
  -- The schedule that Temporal has so far, with `paused` in it.
  scheduled jsonb
);

do $$ declare name text; begin
  foreach name in array array['exchanges', 'addresses']
  loop
    execute format('alter table %I enable row level security', name);
    execute format('create policy own_tenant on %I using (tenant_id = current_tenant())', name);
    execute format('grant select, insert, update, delete on %I to xixo_tenant', name);
  end loop;
end $$;
