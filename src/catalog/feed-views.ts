// Feeds as clients see them.
import { type ExpressionBuilder, sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { OPEN, SETTLED } from "./analyses.ts";
import type { Tx } from "./database.ts";
import { detailsOf, feedDetails } from "./details.ts";
import { type FeedFilter, filtering } from "./feed-filters.ts";
import { LISTED_RESULT_LIMIT, pageOfIds, type Paging } from "./paging.ts";
import { notFound } from "./refusal.ts";
import type { Status, Tables } from "./tables.ts";
import { tallyOf } from "./tallies.ts";
import { TEXT_STEPS } from "./text.ts";

/** Where no tally has the number of feeds that pass a filter, this many are counted. */
const MOST_COUNTED = 10_000;

/** The path that a feed was uploaded to, or else where a sync found it. */
export const PATH = sql<string | null>`coalesce(feeds.path,
  (select path from feed_references where feed_id = feeds.id and role = 'original' and feeds.parent_id is null))`;

export const TAGS = sql<string[]>`array(
  select distinct tag.key from edges, lateral (select key, type from feeds as tag where id = other_id offset 0) as tag
  where feed_id = feeds.id and tag.type = 'xixo:tag' order by tag.key)`;

export const DATE = sql<string>`to_char(feeds.date, 'YYYY-MM-DD')`;

/** One field of the result that a feed has for a step. */
export const resultField = (step: string, field: string) => sql<string | null>`(
  select result ->> ${sql.lit(field)} from feed_steps join step_results on step_results.id = result_id
  where feed_steps.feed_id = feeds.id and feed_steps.name = ${sql.lit(step)})`;

const EXCERPT = sql<string | null>`(
  select left(first.text, 400) from feed_steps,
    lateral (select page, text from sections where result_id = feed_steps.result_id order by id limit 1) as first
  where feed_id = feeds.id and name = any(${TEXT_STEPS}) order by page, array_position(${TEXT_STEPS}::text[], name) limit 1)`;

type Feeds = ExpressionBuilder<Tables, "feeds">;

const lastAnalysis = (feeds: Feeds, statuses: Status[]) =>
  feeds
    .selectFrom("analyses")
    .select("analyses.id")
    .whereRef("feed_id", "=", "feeds.id")
    .where("status", "in", statuses)
    .orderBy("analyses.id", "desc")
    .limit(1);

const views = (tx: Tx) =>
  tx.selectFrom("feeds").select((feeds) => [
    ...(["id", "type", "key", "mime", "size", "digest", "parent_id", "timeout_seconds"] as const),
    ...(["source", "created_at", "changed_at"] as const),
    feeds.fn.coalesce("title", "key").as("title"),
    PATH.as("path"),
    resultField("summary", "summary").as("summary"),
    EXCERPT.as("excerpt"),
    TAGS.as("tags"),
    DATE.as("date"),
    jsonArrayFrom(
      feeds
        .selectFrom("feeds as child")
        .select(["child.id", "child.key"])
        .whereRef("child.parent_id", "=", "feeds.id")
        .orderBy("child.id"),
    ).as("children"),
    jsonArrayFrom(
      feeds
        .selectFrom("feed_references as reference")
        .innerJoin("resources", "resources.id", "resource_id")
        .select(["reference.id", "role", "resources.key as resource", "reference.path", "reference.mime"])
        .select(sql<boolean>`gone_at is not null`.as("gone"))
        .select(sql<string | null>`case role when 'original' then feeds.source end`.as("source"))
        .whereRef("feed_id", "=", "feeds.id")
        .orderBy(sql`role <> 'original', role`),
    ).as("references"),
    lastAnalysis(feeds, SETTLED).where("cause", "<>", "edge").as("analysis_id"),
    lastAnalysis(feeds, OPEN).as("open_analysis_id"),
  ]);

export async function viewFeed(tx: Tx, id: number) {
  const feed = (await views(tx).where("id", "=", id).executeTakeFirst()) ?? notFound(`feed ${id}`);
  return { ...feed, details: await feedDetails(tx, id) };
}

export async function listFeeds(tx: Tx, filter: FeedFilter, paging: Paging) {
  const filtered = await filtering(tx, filter);
  const { ids, next } = await pageOfIds(tx, "feeds", filtered.where, paging);
  const feeds = await views(tx)
    .where(sql<boolean>`id = any(${ids})`)
    .orderBy("id", "desc")
    .execute();
  const details = await detailsOf(tx, ids, LISTED_RESULT_LIMIT);
  return {
    feeds: feeds.map((feed) => ({ ...feed, details: details(feed.id) })),
    next,
    ...(await totalOf(tx, filtered)),
  };
}

async function totalOf(tx: Tx, { criteria, where }: Awaited<ReturnType<typeof filtering>>) {
  const [only, second] = criteria;
  if (!only) return { total: await tallyOf(tx, "top_level"), exact: true };
  if (only.tally && !second) return { total: await tallyOf(tx, ...only.tally), exact: true };
  const { rows } = await sql<{ count: number }>`
    select count(*) from (select from feeds where ${where} limit ${MOST_COUNTED + 1}) as counted`.execute(tx);
  const count = rows[0]?.count ?? 0;
  return { total: Math.min(count, MOST_COUNTED), exact: count <= MOST_COUNTED };
}
