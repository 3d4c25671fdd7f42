// Feeds as rules see them.
import { sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import type { Tx } from "./database.ts";
import { PATH, resultField } from "./feed-views.ts";
import { TEXT_STEPS } from "./text.ts";

export type RuleSubject = Awaited<ReturnType<typeof ruleSubjects>>[number];

const ruled = (tx: Tx) =>
  tx.selectFrom("feeds").where("feeds.type", "in", ["xixo:file", "xixo:note"]).where("feeds.digest", "is not", null);

/** Those of these feeds that rules apply to: files and notes that have bytes. */
export const ruleSubjects = (tx: Tx, ids: number[]) =>
  ruled(tx)
    .select((feeds) => [
      ...(["id", "type", "key", "mime", "size", "digest", "parent_id"] as const),
      feeds.fn.coalesce("title", "key").as("title"),
      PATH.as("path"),
      resultField("summary", "summary").as("summary"),
      resultField("summary", "kind").as("kind"),
      jsonArrayFrom(
        feeds
          .selectFrom("edges")
          .innerJoin("feeds as other", "other.id", "other_id")
          .select([
            "step",
            "other_id",
            sql<string | null>`case other.type when 'xixo:tag' then other.key end`.as("tag"),
          ])
          .whereRef("feed_id", "=", "feeds.id"),
      ).as("edges"),
    ])
    .where(sql<boolean>`id = any(${ids})`)
    .orderBy("id")
    .$narrowType<{ mime: string; digest: string }>()
    .execute();

/** Takes the locks of the next feeds that rules apply to, and gives their ids. */
export async function lockSubjectsAfter(tx: Tx, after: number, limit: number): Promise<number[]> {
  const next = ruled(tx).select("id").where("id", ">", after).orderBy("id").limit(limit);
  return (await next.forNoKeyUpdate().execute()).map(({ id }) => id);
}

/** Whether each query is met somewhere in a feed's own text. Its name, its tags and its summary are no part of that. */
export async function textMeets(tx: Tx, feedId: number, queries: string[]): Promise<boolean> {
  // Kept apart, so that the planner reads this feed's passages and not every passage that has the word.
  const { rows } = await sql<{ met: boolean }>`
    with text as materialized (
      select words from feed_steps join passages using (feed_id, result_id)
      where feed_id = ${feedId} and name = any(${TEXT_STEPS}))
    select bool_and(exists (select from text where words @@ query)) as met
    from unnest(${queries}::tsquery[]) as query`.execute(tx);
  return rows[0]?.met === true;
}
