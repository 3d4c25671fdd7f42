import { sql } from "kysely";
import { type InTenant, storable, type Tx } from "./database.ts";

/** A stretch of what a source says. */
export interface Section {
  text: string;
  page?: number;
  /** The name of its sheet, chapter or slide. */
  label?: string;
  /** It goes on from the section before it, with no gap between them. */
  continues?: boolean;
}

export type Sections = Iterable<Section> | AsyncIterable<Section>;

/** The steps whose results are a feed's text, in the order that they are read. Nothing a model wrote about it. */
export const TEXT_STEPS = ["text", "ocr", "transcript", "conversation", "place"];

/** Text goes to and from Postgres in pieces of about this many characters, so a long one is never in memory whole. */
const BATCH_CHARACTERS = 500_000;
const BATCH_ROWS = 1000;

export async function saveSections(tx: Tx, resultId: number, sections: Sections): Promise<void> {
  for await (const batch of inBatches(sections, ({ text }) => text.length)) {
    const rows = batch.map(({ text, page, label, continues = false }) => ({
      ...{ result_id: resultId, page, continues, size: text.length },
      ...{ text: storable(text), label: label && storable(label) },
    }));
    await tx.insertInto("sections").values(rows).execute();
  }
}

async function* inBatches<T>(items: Iterable<T> | AsyncIterable<T>, sizeOf: (item: T) => number): AsyncGenerator<T[]> {
  const batch: T[] = [];
  let size = 0;
  for await (const item of items) {
    size += sizeOf(item);
    if (batch.push(item) < BATCH_ROWS && size < BATCH_CHARACTERS) continue;
    yield batch.splice(0);
    size = 0;
  }
  if (batch.length > 0) yield batch;
}

/** The sections of some results, page by page, and otherwise in the order that the results are given in. */
export async function* sectionsOf(inTenant: InTenant, resultIds: number[]) {
  const listed = await inTenant((tx) =>
    tx
      .selectFrom("sections")
      .select(["id", "size"])
      .where(sql<boolean>`result_id = any(${resultIds})`)
      .orderBy(sql`page, array_position(${resultIds}::bigint[], result_id), id`)
      .execute(),
  );
  for await (const batch of inBatches(listed, ({ size }) => size)) {
    const ids = batch.map(({ id }) => id);
    yield* await inTenant((tx) =>
      tx
        .selectFrom("sections")
        .select(["result_id", "text", "page", "label", "continues"])
        .where("id", "in", ids)
        .orderBy(sql`array_position(${ids}::bigint[], id)`)
        .execute(),
    );
  }
}

async function textResultsOf(tx: Tx, feedId: number): Promise<number[]> {
  const rows = await tx
    .selectFrom("feed_steps")
    .select("result_id")
    .where("feed_id", "=", feedId)
    .where("name", "in", TEXT_STEPS)
    .orderBy(sql`array_position(${TEXT_STEPS}::text[], name)`)
    .execute();
  return rows.map((row) => row.result_id);
}

export async function* feedText(inTenant: InTenant, feedId: number): AsyncGenerator<string> {
  let gap = "";
  for await (const { text, continues } of sectionsOf(inTenant, await inTenant((tx) => textResultsOf(tx, feedId)))) {
    yield continues ? text : gap + text;
    gap = "\n\n";
  }
}

export async function textBetween(inTenant: InTenant, feedId: number, start: number, end: number): Promise<string> {
  let [text, at] = ["", 0];
  for await (const piece of feedText(inTenant, feedId)) {
    text += piece.slice(Math.max(0, start - at), Math.max(0, end - at));
    if ((at += piece.length) >= end) break;
  }
  return text.toWellFormed();
}
