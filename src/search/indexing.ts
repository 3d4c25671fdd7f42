import { sql } from "kysely";
import type { Listing } from "../analyzers/fallback.ts";
import { storable, type Tx } from "../catalog/database.ts";
import { neighboursOf } from "../catalog/edges.ts";
import { DATE, PATH, TAGS } from "../catalog/feed-views.ts";
import { resultOf } from "../catalog/steps.ts";
import { type Section, sectionsOf, TEXT_STEPS } from "../catalog/text.ts";
import type { Scene } from "../models/steps/scenes.ts";
import type { Summary } from "../models/steps/summary.ts";
import { DATE_CLUES, type DateClues, dateOf } from "./dates.ts";
import { passagesOf } from "./passages.ts";
import { vectorOf, type Weight } from "./words.ts";

/** Small enough that cutting one batch into words does not hold up the event loop. */
const BATCH = 100;
const MAX_NEIGHBOURS = 50;
const MAX_TITLE = 200;

/** The steps that are searched besides the text. What a model said of a feed weighs between its name and its text. */
const DESCRIPTIONS: Record<string, { weight: Weight; sections: (result: unknown) => Section[] }> = {
  summary: {
    weight: "B",
    sections(result) {
      const { summary, kind, entities } = result as Summary;
      return [{ text: [summary, kind, entities.join(", ")].filter(Boolean).join("\n") }];
    },
  },
  scenes: {
    weight: "B",
    sections: (result) => (result as Scene[]).map(({ caption, moment }) => ({ text: caption, label: moment })),
  },
  listing: {
    weight: "C",
    sections: (result) => [{ text: ((result as Listing)?.entries ?? []).map(({ name }) => name).join("\n") }],
  },
};

/** Brings search into line with what is known of a feed. What is already indexed is left alone. */
export async function indexFeed(tx: Tx, feedId: number): Promise<void> {
  void tx.send(sql`select from feeds where id = ${feedId} for no key update`);
  const [feed] = await tx.send(knownOf(feedId));
  if (!feed) return;
  const date = dateOf(feed);
  if (date !== feed.date) void tx.send(sql`update feeds set date = ${date} where id = ${feedId}`);

  const lines = {
    A: [feed.title, feed.path ?? feed.key, feed.tags.join(", "), feed.prompt].filter(Boolean).join("\n"),
    D: feed.neighbours.join("\n"),
  };
  for (const weight of ["A", "D"] as const) {
    const indexed = feed.lines?.[weight];
    if (indexed === lines[weight]) continue;
    if (indexed) void tx.send(sql`delete from passages where feed_id = ${feedId} and weight = ${weight}`);
    await indexSections(tx, { feed_id: feedId, result_id: null, weight }, [{ text: lines[weight] }]);
  }

  const wanted = feed.results ?? [];
  const outdated = feed.indexed.filter((indexed) => !wanted.some(({ id }) => id === indexed));
  if (outdated.length > 0) {
    void tx.send(sql`delete from passages where feed_id = ${feedId} and result_id = any(${outdated})`);
  }
  for (const { id, name } of wanted.filter(({ id }) => !feed.indexed.includes(id))) {
    const described = DESCRIPTIONS[name];
    const sections = described?.sections(await resultOf(tx, id)) ?? sectionsOf((work) => work(tx), [id]);
    await indexSections(tx, { feed_id: feedId, result_id: id, weight: described?.weight ?? "C" }, sections);
  }
}

interface Known extends DateClues {
  title: string | null;
  key: string;
  path: string | null;
  tags: string[];
  date: string;
  prompt: string | null;
  neighbours: string[];
  results: { id: number; name: string }[] | null;
  /** What search has so far: the results that it has passages of, and its lines by weight. */
  indexed: number[];
  lines: Partial<Record<Weight, string>> | null;
}

/** One query, since a file is indexed several times and most of those find nothing new. */
const knownOf = (feedId: number) => sql<Known>`
  select title, key, ${PATH} as path, ${TAGS} as tags, ${DATE} as date, ${DATE_CLUES},
    (select prompt from addresses where feed_id = feeds.id) as prompt,
    array(select left(coalesce(title, key), ${MAX_TITLE}) from feeds as other
      where id = any(array(${neighboursOf(feedId)})) and type not in ('xixo:tag', 'xixo:mime')
      order by id desc limit ${sql.lit(MAX_NEIGHBOURS)}) as neighbours,
    (select json_agg(json_build_object('id', result_id, 'name', name)) from feed_steps
      where feed_id = feeds.id and name = any(${[...TEXT_STEPS, ...Object.keys(DESCRIPTIONS)]})) as results,
    to_json(array(select distinct result_id from passages where feed_id = feeds.id and result_id is not null)) as indexed,
    (select json_object_agg(weight, body) from passages where feed_id = feeds.id and weight in ('A', 'D')) as lines
  from feeds where id = ${feedId}`;

type Placed = { text: string; page?: number | null; label?: string | null };

async function indexSections(
  tx: Tx,
  of: { feed_id: number; result_id: number | null; weight: Weight },
  sections: Iterable<Placed> | AsyncIterable<Placed>,
) {
  const batch = [];
  for await (const { text, page, label } of sections) {
    for (const passage of of.result_id === null ? [text] : passagesOf(text)) {
      if (!passage.trim()) continue;
      batch.push({ ...of, page, label, body: storable(passage), words: vectorOf(passage, of.weight) });
      if (batch.length === BATCH) await tx.insertInto("passages").values(batch.splice(0)).execute();
    }
  }
  if (batch.length > 0) void tx.send(tx.insertInto("passages").values(batch));
}
