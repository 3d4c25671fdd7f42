// A file that moves becomes a new feed. What a person said of the old one goes with it.
import { sql } from "kysely";
import type { Tx } from "./database.ts";
import { connectedTo } from "./edges.ts";
import { markStale } from "./stale.ts";
import { lockTags } from "./tags.ts";

interface Move {
  old: number;
  heir: number;
}

const TOUCHED_BY_PERSON = sql`(moved.title is not null
  or exists (select from edges where feed_id = moved.id and step = '')
  or exists (select from edges where other_id = moved.id and step = '')
  or exists (select from refused_tags where feed_id = moved.id))`;

/**
 * Of several copies, the heir is the newest with the same name, or else the newest. Empty files are all alike. A child's
 * heir has its name and bytes, and its parent's bytes, below the heir of its file.
 */
async function takeMoves(tx: Tx, limit: number): Promise<Move[]> {
  const { rows } = await sql<Move>`
    with taken as (
      delete from possible_moves
      where id = any(array(select id from possible_moves order by id limit ${limit} for update skip locked))
      returning feed_id
    ), files as (
      select moved.id as old, heir.id as heir from feeds as moved
      join feed_references on feed_id = moved.id and role = 'original' and gone_at is not null,
      lateral (
        select feeds.id from feeds join feed_references on feed_id = feeds.id and role = 'original' and gone_at is null
        where feeds.digest = moved.digest and parent_id is null
        order by key = moved.key desc, feeds.id desc limit 1) as heir
      where moved.digest in (select digest from feeds where id in (table taken))
        and moved.size > 0 and moved.staged is null and moved.parent_id is null
    )
    select old, heir from files join feeds as moved on moved.id = old where ${TOUCHED_BY_PERSON}
    union all
    select moved.id, twin.id from files join feeds as moved on moved.root_id = old and ${TOUCHED_BY_PERSON},
    lateral (
      select feeds.id from feeds join feeds as parent on parent.id = feeds.parent_id
      where feeds.root_id = heir and feeds.digest = moved.digest and feeds.key = moved.key
        and parent.digest = (select digest from feeds where id = moved.parent_id)
      order by feeds.id limit 1) as twin`.execute(tx);
  return rows;
}

export async function followMoves(tx: Tx, limit: number): Promise<void> {
  const moves = await takeMoves(tx, limit);
  if (moves.length === 0) return;
  const { rows } = await sql<{ id: number }>`
    select id from feeds where id = any(${moves.flatMap(({ old, heir }) => [old, heir])})
    order by id for no key update`.execute(tx);
  const ids = rows.map(({ id }) => id);
  const locked = new Set(ids);
  await lockTags(tx);
  for (const move of moves) if (locked.has(move.old) && locked.has(move.heir)) await carry(tx, move);
  await markStale(tx, sql`select unnest(${ids}::bigint[]) union ${connectedTo(tx, ids)}`);
}

async function carry(tx: Tx, { old, heir }: Move): Promise<void> {
  const given = sql`edges where step = '' and (feed_id = ${old} or other_id = ${old})`;
  const tagsOfHeir = sql`select key from edges join feeds on id = other_id
    where feed_id = ${heir} and step = '' and type = 'xixo:tag'`;
  const statements = [
    sql`insert into edges (feed_id, other_id, step)
      select ${heir}, case feed_id when ${old} then other_id else feed_id end, step
      from ${given} and ${heir} not in (feed_id, other_id) on conflict do nothing`,
    sql`delete from ${given}`,
    sql`with moved as (delete from refused_tags where feed_id = ${old} returning key)
      insert into refused_tags (feed_id, key) select ${heir}, key from moved on conflict do nothing`,
    sql`delete from refused_tags where feed_id = ${heir} and key in (${tagsOfHeir})`,
    // The heir may have had the old summary's tags for a moment.
    sql`delete from edges where feed_id = ${heir} and other_id in (
      select id from refused_tags join feeds using (key) where feed_id = ${heir} and type = 'xixo:tag')`,
    sql`update feeds set title = (select title from feeds where id = ${old}) where id = ${heir} and title is null`,
  ];
  for (const statement of statements) await statement.execute(tx);
}
