import { type Expression, sql, type SqlBool } from "kysely";
import type { Tx } from "./database.ts";

export interface Paging {
  limit: number;
  after?: number;
}

/** A list leaves out the results that are longer than this, such as a table or an archive's listing. */
export const LISTED_RESULT_LIMIT = 16_000;

type Listed = "feeds" | "analyses" | "runs" | "deliveries";

/** One page of the ids that meet a condition, newest first. */
export async function pageOfIds(tx: Tx, table: Listed, where: Expression<SqlBool>, { limit, after }: Paging) {
  const rows = await tx
    .selectFrom(table)
    .select("id")
    .where(where)
    .where("id", "<", after ?? Number.MAX_SAFE_INTEGER)
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  const ids = rows.slice(0, limit).map(({ id }) => id);
  return { ids, next: rows.length > limit ? (ids.at(-1) ?? null) : null };
}

/** That page, and how many there are in all. */
export async function paged(tx: Tx, table: Listed, where: Expression<SqlBool>, paging: Paging) {
  const counting = tx
    .selectFrom(table)
    .where(where)
    .select(sql<number>`count(*)`.as("total"));
  return { ...(await counting.executeTakeFirstOrThrow()), ...(await pageOfIds(tx, table, where, paging)) };
}
