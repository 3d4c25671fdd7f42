import { type Expression, sql, type SqlBool } from "kysely";
import type { Tx } from "./database.ts";

export interface Paging {
  limit: number;
  after?: number;
}

/** A list leaves out the results that are longer than this, such as a table or an archive's listing. */
export const LISTED_RESULT_LIMIT = 16_000;

/** One page of the ids that meet a condition, newest first. */
export async function paged(
  tx: Tx,
  table: "feeds" | "analyses" | "runs" | "deliveries",
  where: Expression<SqlBool>,
  { limit, after }: Paging,
) {
  const matching = tx.selectFrom(table).where(where);
  const { total } = await matching.select(sql<number>`count(*)`.as("total")).executeTakeFirstOrThrow();
  const rows = await matching
    .select("id")
    .where("id", "<", after ?? Number.MAX_SAFE_INTEGER)
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  const ids = rows.slice(0, limit).map(({ id }) => id);
  return { ids, total, next: rows.length > limit ? (ids.at(-1) ?? null) : null };
}
