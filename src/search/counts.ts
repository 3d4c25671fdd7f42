// How the feeds of a search, of a filter or of the whole catalog divide by type, content type, tag, resource and year.
import { type RawBuilder, sql, type SqlBool } from "kysely";
import type { Tx } from "../catalog/database.ts";
import { type FeedFilter, filtering } from "../catalog/feed-filters.ts";
import { feedsHolding, lookUp, NOT_MOVED } from "./matching.ts";
import { parseQuery } from "./query.ts";
import { feedsMeant } from "./search.ts";

const MOST_COUNTED = 5000;
const MOST_VALUES = 100;

/** The whole catalog's counts are exact at any size. Those of a search or a filter cover its newest feeds. */
export async function counts(tx: Tx, query: string, filter: FeedFilter, nearest: number[] = []) {
  const filtered = await filtering(tx, filter);
  const isSearch = query.trim() !== "";
  if (!isSearch && filtered.criteria.length === 0) {
    const tallies = sql`select facet, value, count from tallies where value not in ('xixo:tag', 'xixo:mime')`;
    return { ...(await byFacet(tx, tallies)), exact: true };
  }

  const terms = parseQuery(query);
  const findable = isSearch ? sql`${NOT_MOVED} and ${terms.length > 0}` : sql`true`;
  const where = sql<SqlBool>`${filtered.where} and ${findable}`;
  const { ids } = await feedsHolding(tx, await lookUp(tx, terms), where, MOST_COUNTED);
  const counted = [...(await feedsMeant(tx, nearest, where)).keys(), ...ids.slice(0, MOST_COUNTED)];
  const facets = sql`
    select facet, value, count
    from (select type, mime, extract(year from date) as year, count(*) from feeds where id = any(${counted}) group by 1, 2, 3) as kinds,
      lateral (values ('type', type), ('mime', mime), ('year', year::text)) as facets (facet, value)
    where value is not null
    union all
    select 'tag', other_id::text, count(distinct feed_id) from edges where feed_id = any(${counted}) group by other_id
    union all
    select 'resource', resource_id::text, count(*) from feed_references
    where feed_id = any(${counted}) and role = 'original' group by resource_id`;
  return { ...(await byFacet(tx, facets)), exact: ids.length <= MOST_COUNTED };
}

/** Sums rows of facet, value and count, and gives tags and resources their names. */
async function byFacet(tx: Tx, facets: RawBuilder<unknown>) {
  const { rows } = await sql<{ facet: string; value: string; count: number }>`
    with summed as (select facet, value, sum(count)::int as count from (${facets}) as facets group by 1, 2),
    placed as materialized (
      select *, case when facet in ('tag', 'resource') then value::bigint end as named_id,
        row_number() over (partition by facet order by count desc, value) as place
      from summed),
    named as materialized (
      select facet, count, case facet
        when 'tag' then (select case type when 'xixo:tag' then key end from feeds where id = named_id)
        when 'resource' then (select key from resources where id = named_id and not internal)
        else value end as value
      from placed where count > 0 and place <= ${2 * MOST_VALUES})
    select * from named where value is not null order by count desc, value`.execute(tx);
  const of = (wanted: string) =>
    rows
      .filter(({ facet }) => facet === wanted)
      .slice(0, MOST_VALUES)
      .map(({ value, count }) => ({ value, count }));
  const year = of("year").sort((a, b) => Number(b.value) - Number(a.value));
  return { type: of("type"), mime: of("mime"), tag: of("tag"), resource: of("resource"), year };
}
