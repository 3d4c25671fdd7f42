// Exact numbers of feeds that cost the same in a catalog of any size. Triggers keep them: see the table `tallies`.
import { sql } from "kysely";
import type { Catalog, Tx } from "./database.ts";

export type Facet = "type" | "mime" | "year" | "resource" | "tag" | "top_level";

/** The number of feeds that have a value of a facet, or any value. Tags and resources go by their ids. */
export async function tallyOf(tx: Tx, facet: Facet, value?: string): Promise<number> {
  const { rows } = await sql<{ count: number | null }>`
    select sum(count) as count from tallies
    where facet = ${facet} and ${value === undefined ? sql`true` : sql`value = ${value}`}`.execute(tx);
  return rows[0]?.count ?? 0;
}

/** Folds the rows of each value into one, and drops those of tags that are gone. */
export async function foldTallies({ asOwner }: Catalog): Promise<void> {
  const isGone = sql`case facet when 'tag' then not exists (select from feeds where id = value::bigint) else false end`;
  await sql`
    with folded as (
      delete from tallies where (tenant_id, facet, value) in (
        select tenant_id, facet, value from tallies group by 1, 2, 3 having count(*) > 1 or ${isGone})
      and (select pg_try_advisory_xact_lock(hashtextextended('tallies', 0)))
      returning *)
    insert into tallies select tenant_id, facet, value, sum(count) from folded
    group by 1, 2, 3 having sum(count) <> 0 and not ${isGone}`.execute(asOwner);
}
