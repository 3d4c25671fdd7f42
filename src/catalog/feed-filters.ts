import { type Expression, sql, type SqlBool } from "kysely";
import { z } from "zod";
import type { Tx } from "./database.ts";
import { neighboursOf } from "./edges.ts";
import type { FeedType } from "./tables.ts";
import { tagKey, tagsAmong } from "./tags.ts";
import type { Facet } from "./tallies.ts";

export const day = z.iso.date().refine((date) => !date.startsWith("0000"), "There is no year 0.");

export interface FeedFilter {
  type?: FeedType;
  mime?: string;
  /** A feed must be under all of them. */
  tag?: string[];
  resource?: string;
  /** The first and the last day, as 2024-03-05. */
  from?: string;
  to?: string;
  connected_to?: number;
  top_level?: boolean;
}

interface Criterion {
  where: Expression<SqlBool>;
  /** The tally of the feeds that meet it, where there is one. */
  tally?: [Facet, string];
}

/** No row has this id. */
const NONE = 0;

/** A filter's criteria, and all of them as a condition on `feeds`. Tags and content types must be asked for. */
export async function filtering(tx: Tx, filter: FeedFilter) {
  const criteria = await criteriaOf(tx, filter);
  const listed = filter.type || filter.connected_to ? sql`true` : sql`feeds.type not in ('xixo:tag', 'xixo:mime')`;
  return { criteria, where: sql<SqlBool>`${sql.join([listed, ...criteria.map(({ where }) => where)], sql` and `)}` };
}

/** Tags and resources are looked up first. Given their ids, the planner knows a large one from a small one. */
async function criteriaOf(tx: Tx, { type, mime, tag = [], resource, from, to, connected_to, top_level }: FeedFilter) {
  const criteria: Criterion[] = [];
  const add = (where: Criterion["where"], tally?: Criterion["tally"]) => criteria.push({ where, tally });

  if (type) add(sql`feeds.type = ${type}`, ["type", type]);
  if (mime?.endsWith("/*")) add(sql`starts_with(feeds.mime, ${mime.slice(0, -1)})`);
  else if (mime) add(sql`feeds.mime = ${mime}`, ["mime", mime]);
  if (from) add(sql`feeds.date >= ${from}`);
  if (to) add(sql`feeds.date <= ${to}`);
  if (connected_to) add(sql`feeds.id in ${neighboursOf(connected_to)}`);
  if (top_level !== undefined) add(sql`(feeds.parent_id is null) = ${top_level}`, ["top_level", String(top_level)]);

  const keys = [...new Set(tag.map(tagKey).filter(Boolean))];
  const tags = keys.length > 0 ? await tagsAmong(tx, keys) : [];
  for (const id of keys.map((wanted) => tags.find(({ key }) => key === wanted)?.id ?? NONE)) {
    add(sql`feeds.id in (select feed_id from edges where other_id = ${id})`, ["tag", String(id)]);
  }
  if (resource) {
    const found = await tx.selectFrom("resources").select("id").where("key", "=", resource).executeTakeFirst();
    const id = found?.id ?? NONE;
    const stored = sql`select feed_id from feed_references where role = 'original' and resource_id = ${id}`;
    add(sql`feeds.id in (${stored})`, ["resource", String(id)]);
  }
  return criteria;
}
