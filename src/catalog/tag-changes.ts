// What a person does to a tag as a whole. Each change is a few statements however many feeds it has, and locks no feed.
import { sql } from "kysely";
import type { Tx } from "./database.ts";
import { notFound, Refusal } from "./refusal.ts";
import { retagRules } from "./rules.ts";
import { markStale } from "./stale.ts";
import { isUsableTag, lockTags, reclaimNames, tagKey, tagsAmong, UNUSABLE_TAG } from "./tags.ts";

const filedUnder = (tagId: number) => sql`select distinct feed_id from edges where other_id = ${tagId}`;

async function lockTag(tx: Tx, name: string) {
  await lockTags(tx);
  const [tag] = await tagsAmong(tx, [tagKey(name)]);
  return tag ?? notFound(`tag "${name}"`);
}

/** Renames a tag, or merges it into the tag that has the new name. Returns the id of the tag that is left. */
export async function renameTag(tx: Tx, name: string, newName: string): Promise<number> {
  const key = tagKey(newName);
  if (!isUsableTag(key)) throw new Refusal("invalid", "unusable_tag", UNUSABLE_TAG);
  const old = await lockTag(tx, name);
  if (old.key === key) return old.id;
  const [{ id } = old] = await tagsAmong(tx, [key]);

  await markStale(tx, filedUnder(old.id));
  if (id === old.id) await tx.updateTable("feeds").set({ key }).where("id", "=", id).execute();
  else await absorb(tx, old.id, id);

  await retagRules(tx, old.key, key);
  await reclaimNames(tx, [key]);
  await sql`update tag_aliases set becomes = ${key} where becomes = ${old.key}`.execute(tx);
  await sql`insert into tag_aliases (key, becomes) values (${old.key}, ${key})`.execute(tx);
  await sql`
    with moved as (delete from refused_tags where key = ${old.key} returning feed_id)
    insert into refused_tags (feed_id, key) select feed_id, ${key} from moved on conflict do nothing`.execute(tx);
  await sql`delete from refused_tags where key = ${key} and feed_id in (${filedUnder(id)})`.execute(tx);
  return id;
}

/** Unlike a rename, this needs both tags to exist, so that a slip of the finger is refused. */
export async function mergeTag(tx: Tx, name: string, into: string): Promise<number> {
  return renameTag(tx, name, (await lockTag(tx, into)).key);
}

async function absorb(tx: Tx, oldId: number, id: number): Promise<void> {
  await sql`
    update edges set other_id = ${id} where other_id = ${oldId}
      and not exists (select from edges as had where (had.feed_id, had.other_id, had.step) = (edges.feed_id, ${id}, edges.step))
  `.execute(tx);
  await tx.deleteFrom("feeds").where("id", "=", oldId).execute();
}

/** Takes a tag off all its feeds, as a person would one by one. Returns how many there were. */
export async function deleteTag(tx: Tx, name: string): Promise<number> {
  const { id, key } = await lockTag(tx, name);
  await markStale(tx, filedUnder(id));
  const { numAffectedRows } = await sql`
    insert into refused_tags (feed_id, key) select feed_id, ${key} from (${filedUnder(id)}) as filed
    on conflict do nothing`.execute(tx);
  await tx.deleteFrom("feeds").where("id", "=", id).execute();
  return Number(numAffectedRows);
}
