create table rules (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant() references tenants,
  name text not null,
  enabled boolean not null default true,
  position integer not null,
  conditions jsonb not null,
  tags text[] not null default '{}',
  -- The ids of feeds. One that has been forgotten since is passed over.
  connect jsonb not null default '[]',
  -- Its URL and signing secrets, encrypted.
  webhook text,
  -- The receiver answered 410, and is sent nothing until a person says so.
  webhook_gone boolean not null default false,
  -- The receiver said that it is overloaded, and is sent nothing until then.
  rests_until timestamptz,
  created_at timestamptz not null default now()
);
create index on rules (tenant_id, position, id);

-- One message to a rule's webhook. The row is the outbox, and stays so that the same bytes are not announced twice.
create table deliveries (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  rule_id bigint not null references rules on delete cascade,
  feed_id bigint not null references feeds on delete cascade,
  digest text not null,
  message_id text not null default 'msg_' || replace(gen_random_uuid()::text, '-', ''),
  -- The bytes that are signed and sent. Emptied once they have been delivered.
  body text not null,
  status text not null default 'pending',
  attempts integer not null default 0,
  error text,
  created_at timestamptz not null default now(),
  attempted_at timestamptz,
  due_at timestamptz default now(),
  unique (feed_id, rule_id, digest)
);
create index on deliveries (rule_id, id);
create index on deliveries (rule_id, due_at, id) where due_at is not null;

do $$ declare name text; begin
  foreach name in array array['rules', 'deliveries'] loop
    execute format('alter table %I enable row level security', name);
    execute format('create policy own_tenant on %I using (tenant_id = current_tenant())', name);
    execute format('grant select, insert, update, delete on %I to xixo_tenant', name);
  end loop;
end $$;
