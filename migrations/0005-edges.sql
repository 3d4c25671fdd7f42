-- The names that tags had before a person renamed or merged them. By name, since a tag that empties is removed.
create table tag_aliases (
  tenant_id bigint not null default current_tenant(),
  key text not null,
  becomes text not null,
  primary key (tenant_id, key)
);

-- The tags that a person took off a feed, and that no step puts back.
create table refused_tags (
  tenant_id bigint not null default current_tenant(),
  feed_id bigint not null references feeds on delete cascade,
  key text not null,
  primary key (feed_id, key)
);
create index on refused_tags (tenant_id, key);

-- The originals of forgotten feeds, which a sync passes by for as long as they have this version.
create table forgotten_files (
  tenant_id bigint not null default current_tenant(),
  resource_id bigint not null references resources on delete cascade,
  path text not null,
  version text not null,
  primary key (resource_id, path)
);

-- Feeds that search has to look at again. It has no constraint on the feed, so adding to it waits for no lock.
create table stale_feeds (
  id bigint generated always as identity,
  tenant_id bigint not null default current_tenant(),
  feed_id bigint not null,
  primary key (tenant_id, id)
);

-- Feeds that may be one end of a move. They are looked at after the commit, so it does not matter which end is noticed
-- first, or that both are noticed at once.
create table possible_moves (
  id bigint generated always as identity,
  tenant_id bigint not null default current_tenant(),
  feed_id bigint not null,
  primary key (tenant_id, id)
);

create function note_possible_move() returns trigger language plpgsql as $$ begin
  insert into possible_moves (tenant_id, feed_id) values (new.tenant_id, new.feed_id);
  return null;
end $$;
create trigger note_possible_move after update of gone_at, digest on feed_references for each row
  when (new.role = 'original' and (new.gone_at, new.digest) is distinct from (old.gone_at, old.digest))
  execute function note_possible_move();

-- A moved file's children are made again, which may be after its own move was followed.
create function note_possible_heir() returns trigger language plpgsql as $$ begin
  insert into possible_moves (tenant_id, feed_id) values (new.tenant_id, new.root_id);
  return null;
end $$;
create trigger note_possible_heir after insert on feeds for each row when (new.root_id is not null)
  execute function note_possible_heir();

create index on analyses (tenant_id, status, machine, lane, errand_backend, errand_model, synced_from)
  where status in ('queued', 'running');

create index on analyses (tenant_id) where error is not null;
create index on step_results (tenant_id, name) where error is not null;
create index on runs (feed_id) where feed_id is not null;
create index on runs (resource_id, id) where kind = 'sync';

do $$ declare name text; begin
  foreach name in array array['tag_aliases', 'refused_tags', 'forgotten_files', 'stale_feeds', 'possible_moves'] loop
    execute format('alter table %I enable row level security', name);
    execute format('create policy own_tenant on %I using (tenant_id = current_tenant())', name);
    execute format('grant select, insert, update, delete on %I to xixo_tenant', name);
  end loop;
end $$;
