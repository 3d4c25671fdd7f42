// Feeds as clients see them.
import { type Expression, type ExpressionBuilder, sql, type SqlBool } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { OPEN, SETTLED } from "./analyses.ts";
import type { Tx } from "./database.ts";
import { detailsOf, feedDetails } from "./details.ts";
import { neighboursOf } from "./edges.ts";
import { LISTED_RESULT_LIMIT, paged, type Paging } from "./paging.ts";
import { notFound } from "./refusal.ts";
import type { FeedType, Status, Tables } from "./tables.ts";
import { tagKey } from "./tags.ts";

export interface FeedFilter {
  type?: FeedType;
  mime?: string;
  tag?: string;
  resource?: string;
  connected_to?: number;
  top_level?: boolean;
}

/** The path that a feed was uploaded to, or else where a sync found it. */
export const PATH = sql<string | null>`coalesce(feeds.path,
  (select path from feed_references where feed_id = feeds.id and role = 'original' and feeds.parent_id is null))`;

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
    sql<string | null>`(
      select result ->> 'summary' from feed_steps join step_results on step_results.id = result_id
      where feed_steps.feed_id = feeds.id and feed_steps.name = 'summary')`.as("summary"),
    sql<string[]>`array(
      select key from feeds as tags where type = 'xixo:tag' and id in ${neighboursOf(sql`feeds.id`)} order by key
    )`.as("tags"),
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
    lastAnalysis(feeds, SETTLED).as("analysis_id"),
    lastAnalysis(feeds, OPEN).as("open_analysis_id"),
  ]);

export async function viewFeed(tx: Tx, id: number) {
  const feed = (await views(tx).where("id", "=", id).executeTakeFirst()) ?? notFound(`feed ${id}`);
  return { ...feed, details: await feedDetails(tx, id) };
}

export async function listFeeds(tx: Tx, filter: FeedFilter, paging: Paging) {
  const { ids, ...page } = await paged(tx, "feeds", matches(filter), paging);
  const feeds = await views(tx)
    .where(sql<boolean>`id = any(${ids})`)
    .orderBy("id", "desc")
    .execute();
  const details = await detailsOf(tx, ids, LISTED_RESULT_LIMIT);
  return { feeds: feeds.map((feed) => ({ ...feed, details: details(feed.id) })), ...page };
}

/** A condition on `feeds`. Tags and content types are left out unless they are asked for. */
export function matches({ type, mime, tag, resource, connected_to, top_level }: FeedFilter): Expression<SqlBool> {
  const key = tag && tagKey(tag);
  const conditions = [
    type && sql`feeds.type = ${type}`,
    !type && !connected_to && sql`feeds.type not in ('xixo:tag', 'xixo:mime')`,
    mime && (mime.endsWith("/*") ? sql`starts_with(feeds.mime, ${mime.slice(0, -1)})` : sql`feeds.mime = ${mime}`),
    key && sql`feeds.id in ${neighboursOf(sql`select id from feeds where type = 'xixo:tag' and key = ${key}`)}`,
    connected_to && sql`feeds.id in ${neighboursOf(connected_to)}`,
    resource &&
      sql`feeds.id in (
        select feed_id from feed_references join resources on resources.id = resource_id
        where role = 'original' and resources.key = ${resource})`,
    top_level !== undefined && sql`(feeds.parent_id is null) = ${top_level}`,
  ];
  return sql<SqlBool>`${sql.join([sql`true`, ...conditions.filter(Boolean)], sql` and `)}`;
}
