create index on feeds (tenant_id, date);
create index on feeds (tenant_id, type, id);
create index on feeds (tenant_id, mime, id);
create index on feed_references (resource_id, feed_id) where role = 'original';
create index on feed_references (feed_id) where gone_at is not null;

create table passages (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  feed_id bigint not null references feeds on delete cascade,
  -- A is a feed's title, path and tags, B what a model said of it, C its text, and D its neighbours' titles.
  weight text not null,
  -- The step result that B or C was cut from.
  result_id bigint,
  page integer,
  label text,
  body text not null,
  words tsvector not null
);
create index on passages (feed_id, weight, id) include (result_id);
create index on passages (tenant_id, id);
-- With the tenant in the index, a search reads none of the other tenants' passages. Every search reads the whole list
-- of pending entries, which would otherwise grow to 4 MB.
create index on passages using gin (words, (array[tenant_id])) with (gin_pending_list_limit = 512);
create index on passages using gin (words, (array[tenant_id])) with (gin_pending_list_limit = 128) where weight = 'A';

-- Row-level security keeps the planner from using a GIN index for @@, so these two run as the owner and confine
-- themselves to the tenant.
create function matching_passages(query tsquery) returns table (id bigint, feed_id bigint, weight text)
language sql stable security definer set search_path from current set enable_seqscan = off set enable_indexscan = off as
$$ select id, feed_id, weight from passages where words @@ query and array[tenant_id] @> array[current_tenant()] $$;

create function feeds_named(query tsquery, most integer) returns setof bigint
language sql stable security definer set search_path from current set enable_seqscan = off set enable_indexscan = off as
$$ select feed_id from passages
   where weight = 'A' and words @@ query and array[tenant_id] @> array[current_tenant()] limit most $$;

revoke execute on function matching_passages, feeds_named from public;
grant execute on function matching_passages, feeds_named to xixo_tenant;

-- How many feeds have each type, content type, year, resource and tag. Each change adds a row, so that no writer waits
-- for another, and the rows of one value are summed when they are read and folded into one from time to time.
create table tallies (
  tenant_id bigint not null,
  facet text not null,
  value text not null,
  count integer not null
);
create index on tallies (tenant_id, facet, value);

create function facets_of(feed feeds) returns table (facet text, value text) language sql immutable as $$
  select * from (values ('type', feed.type), ('mime', feed.mime), ('year', extract(year from feed.date)::text),
    ('top_level', (feed.parent_id is null)::text)) as facets (facet, value)
  where value is not null and (facet = 'type' or feed.type not in ('xixo:tag', 'xixo:mime')) and feed.id is not null $$;

create function tally_feed() returns trigger language plpgsql as $$ begin
  insert into tallies
  select coalesce(new.tenant_id, old.tenant_id), facet, value, sum(count)
  from (select *, 1 as count from facets_of(new) union all select *, -1 from facets_of(old)) as changes
  group by facet, value having sum(count) <> 0;
  return null;
end $$;
create trigger tally_feed after insert or delete or update of type, mime, date, parent_id on feeds
  for each row execute function tally_feed();

create function tally_reference() returns trigger language plpgsql as $$ begin
  insert into tallies
  select coalesce(new.tenant_id, old.tenant_id), 'resource', resource_id, sum(count)
  from (values (new.role, new.resource_id, 1), (old.role, old.resource_id, -1)) as changes (role, resource_id, count)
  where role = 'original' group by resource_id having sum(count) <> 0;
  return null;
end $$;
create trigger tally_reference after insert or delete or update of resource_id, role on feed_references
  for each row execute function tally_reference();

-- A person and several steps may each have given a feed the same tag. Only the first to come and the last to go count.
create function tally_edges() returns trigger language plpgsql as $$ begin
  insert into tallies
  select tenant_id, 'tag', other_id, count(*) * case tg_op when 'INSERT' then 1 else -1 end
  from (select tenant_id, feed_id, other_id, count(*) from changed group by 1, 2, 3) as pair
  where (select type from feeds where id = other_id) = 'xixo:tag'
    and (select count(*) from edges where feed_id = pair.feed_id and other_id = pair.other_id)
      = case tg_op when 'INSERT' then pair.count else 0 end
  group by tenant_id, other_id;
  return null;
end $$;
create trigger tally_added_edges after insert on edges referencing new table as changed
  for each statement execute function tally_edges();
create trigger tally_removed_edges after delete on edges referencing old table as changed
  for each statement execute function tally_edges();

-- Edges are updated only to move them from one tag to another. Both are counted afresh.
create function tally_moved_edges() returns trigger language plpgsql as $$ begin
  insert into tallies
  select tenant_id, 'tag', id, (select count(distinct feed_id) from edges where other_id = tag.id) - (
    select coalesce(sum(count), 0) from tallies where tenant_id = tag.tenant_id and facet = 'tag' and value = id::text)
  from feeds as tag
  where type = 'xixo:tag' and id = any(array(select other_id from was union select other_id from moved));
  return null;
end $$;
create trigger tally_moved_edges after update on edges referencing old table as was new table as moved
  for each statement execute function tally_moved_edges();

create table embeddings (
  id bigint generated always as identity primary key,
  tenant_id bigint not null default current_tenant(),
  -- The SHA-256 of the model's name and the text.
  digest text not null,
  -- The sign of each dimension, which is all that a search scans, and the whole vector as 32-bit floats.
  signs bit varying not null,
  vector bytea not null,
  unique (tenant_id, digest)
);
alter table embeddings alter vector set storage external;

-- A passage waits for the model until it has a vector. This is no column of passages, where each update would write
-- all of a passage's words to the index again.
create table passage_embeddings (
  tenant_id bigint not null,
  passage_id bigint primary key references passages on delete cascade,
  embedding_id bigint references embeddings on delete set null,
  attempts integer not null default 0,
  due_at timestamptz not null default now()
);
create index on passage_embeddings (embedding_id) where embedding_id is not null;
create index on passage_embeddings (tenant_id, passage_id) where embedding_id is null;

create function await_embedding() returns trigger language plpgsql as $$ begin
  insert into passage_embeddings (tenant_id, passage_id) select tenant_id, id from added where weight <> 'D';
  return null;
end $$;
create trigger await_embedding after insert on passages referencing new table as added
  for each statement execute function await_embedding();

-- Vectors that have lost a passage, and may have no other.
create table released_embeddings (
  tenant_id bigint not null,
  embedding_id bigint not null,
  released_at timestamptz not null default now()
);

create function release_embedding() returns trigger language plpgsql as $$ begin
  insert into released_embeddings (tenant_id, embedding_id) values (old.tenant_id, old.embedding_id);
  return null;
end $$;
create trigger release_embedding after delete on passage_embeddings
  for each row when (old.embedding_id is not null) execute function release_embedding();

do $$ declare name text; begin
  foreach name in array array['passages', 'tallies', 'embeddings', 'passage_embeddings', 'released_embeddings'] loop
    execute format('alter table %I enable row level security', name);
    execute format('create policy own_tenant on %I using (tenant_id = current_tenant())', name);
    execute format('grant select, insert, update, delete on %I to xixo_tenant', name);
  end loop;
end $$;
