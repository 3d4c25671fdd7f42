// Fills a catalog with indexed feeds in bulk. The same seed gives the same catalog.
import type pg from "pg";
import { vectorOf } from "../../src/search/words.ts";
import { randomFor } from "./random.ts";

/** In ten feeds of the first thousand, and in no other. */
export const RARE = "quetzal";
/** In the text of every feed. */
export const EVERYWHERE = "harbour";

const WORDS = 100;
const TEXTS = 2003;
const VOCABULARY = 20_000;
const TAGS = 200;
const SYLLABLES = "ba de fi go ku la me ni po ru sa te vi wo zu ma ne ri to lu".split(" ");

/** The word that is `rank`th in frequency. */
export const wordAt = (rank: number) =>
  Array.from((rank + 400).toString(20), (digit) => SYLLABLES[parseInt(digit, 20)])
    .reverse()
    .join("");

/** Texts whose words follow Zipf's law. */
function texts(seed: number, length: number): string[] {
  const random = randomFor(seed, "feeds");
  return Array.from({ length: TEXTS }, () =>
    Array.from({ length }, () => wordAt(Math.floor(VOCABULARY ** random()))).join(" "),
  );
}

/**
 * Adds the feeds numbered `from` to `to`, each with a heading, a summary, a passage of `words` words, a reference and
 * two tags: "all", and one of 200 others. `client` is connected as the tables' owner.
 */
export async function addFeeds(
  client: pg.Client,
  { tenantId, seed, from, to }: Record<"tenantId" | "seed" | "from" | "to", number>,
  words = WORDS,
) {
  const bodies = texts(seed, words).map((text) => `${EVERYWHERE} ${text}`);
  const summaries = texts(seed, Math.ceil(words / 10)).reverse();
  const titles = texts(seed, 2);
  const vectors = (all: string[], weight: "A" | "B" | "C") => all.map((text) => vectorOf(text, weight));
  const { rows: indexes } = await client.query<{ indexname: string; indexdef: string }>(
    "select indexname, indexdef from pg_indexes where tablename = 'passages' and indexdef like '%USING gin%'",
  );

  await client.query("begin");
  await client.query("select set_config('xixo.tenant', $1, true)", [tenantId]);
  await client.query(
    `create temporary table texts on commit drop as
     select * from unnest($1::text[], $2::tsvector[], $3::text[], $4::tsvector[], $5::text[], $6::tsvector[])
     with ordinality as texts (title, title_words, summary, summary_words, body, body_words, place)`,
    [titles, vectors(titles, "A"), summaries, vectors(summaries, "B"), bodies, vectors(bodies, "C")],
  );
  await client.query(`
    set local maintenance_work_mem = '256MB';
    ${indexes.map(({ indexname }) => `drop index ${indexname};`).join("\n")}
    insert into feeds (type, key) select 'xixo:tag', 'topic ' || n from generate_series(0, ${TAGS - 1}) as n
    union all select 'xixo:tag', 'all' on conflict do nothing;

    create temporary table made on commit drop as
    select n, nextval('feeds_id_seq') as id, nextval('step_results_id_seq') as text_id,
      n % ${TEXTS} + 1 as place from generate_series(${from}, ${to}) as n;
    analyze made, texts;
    insert into feeds (id, type, key, title, mime, date) overriding system value
    select id, 'xixo:file', n || '.txt', title, (array['application/pdf', 'message/rfc822', 'image/jpeg'])[n % 3 + 1],
      date '2015-01-01' + n * 37 % 3653
    from made join texts using (place) order by n;
    insert into feed_references (feed_id, resource_id, role, path, mime, version, digest, analyzed_at)
    select id, (select id from resources where tenant_id = current_tenant() and default_storage), 'original',
      n || '.txt', 'text/plain', '1', n, now() from made;
    insert into step_results (id, name, digest, basis, started_at, result, result_size) overriding system value
    select text_id, 'text', n, '', now(), json_build_object('sections', json_build_array(json_build_object('text', body))),
      length(body) from made join texts using (place);
    analyze feeds, step_results;
    insert into feed_steps (feed_id, name, result_id) select id, 'text', text_id from made;
    insert into edges (feed_id, other_id, step)
    select made.id, tag.id, '' from made, unnest(array['all', 'topic ' || n % ${TAGS}]) as key
    join feeds as tag using (key) where tag.tenant_id = current_tenant() and type = 'xixo:tag';

    insert into passages (feed_id, result_id, weight, body, words)
    select id, result_id, weight, text, words from made join texts using (place),
      lateral (select n <= 1000 and n % 100 = 0 as is_rare) as chosen,
      lateral (values (null, 'A', title, title_words), (0, 'B', summary, summary_words),
        (text_id, 'C', body || case when is_rare then ' ${RARE}' else '' end,
          body_words || case when is_rare then $$${vectorOf(RARE, "C")}$$ else '' end::tsvector)
      ) as passage (result_id, weight, text, words)
    order by n;
    ${indexes.map(({ indexdef }) => `${indexdef};`).join("\n")}
    commit`);
}
