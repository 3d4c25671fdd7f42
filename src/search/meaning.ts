// Finds passages by meaning with no extension to Postgres: it scans the vectors' signs, and scores the nearest in full.
import { sql } from "kysely";
import { storable, type Tx } from "../catalog/database.ts";
import { countCall } from "../catalog/measurements.ts";
import type { Intake } from "../intake/services.ts";
import { backendsOf, type Serving, serving } from "../models/backends.ts";
import { ModelFailure } from "../models/calls.ts";
import { isWaitedFor } from "../models/lanes.ts";
import { createModel } from "../models/model.ts";
import { openaiCompatible } from "../resources/openai-compatible.ts";
import { isEmbeddedBy } from "./embeddings.ts";
import { parseQuery } from "./query.ts";
import { barFor, packed, similarity } from "./vectors.ts";

const SEARCH_MS = 2000;
/** Long enough for a machine to load the model. */
const QUESTION_MS = 10_000;
const MAX_TEXT = 1500;
const RESCORED = 200;
const BLIND = 40;
const AFTER_EVERY_LANE = 1000;

export function embeddingModel({ resources, catalog }: Intake, backend: Serving, signal: AbortSignal) {
  const { resource, model } = backend;
  const { client, settings } = resources.connectAs(openaiCompatible, resource);
  return createModel({
    client,
    settings,
    model,
    signal,
    refusals: new Map(),
    record: (made) => countCall(catalog, backend, made),
  });
}

async function embedderOf(tx: Tx): Promise<Serving | undefined> {
  const backend = serving(await backendsOf(tx), "embedding");
  return backend && !backend.resource.away && (await isEmbeddedBy(tx, backend)) ? backend : undefined;
}

/** The ids of the passages that are related to a text, best first. There are none when no model answers in time. */
export async function passagesByMeaning(
  intake: Intake,
  tenantId: number,
  text: string,
  { limit, signal }: { limit: number; signal: AbortSignal },
): Promise<number[]> {
  const backend = await intake.catalog.asTenant(tenantId, embedderOf);
  return ((backend && (await related(intake, backend, text, signal, QUESTION_MS))) ?? []).slice(0, limit);
}

/**
 * The same for a search, or nothing when the search is by words alone. A phrase, a number or an address is wanted
 * exactly, and a machine that takes one call at a time is not made to put down its model while work waits for it.
 */
export async function passagesForSearch(intake: Intake, tenantId: number, query: string, signal: AbortSignal) {
  const terms = parseQuery(query);
  if (terms.some(({ quoted }) => quoted) || terms.every(({ typed }) => /[\d@]/.test(typed))) return undefined;
  const backend = await intake.catalog.asTenant(tenantId, async (tx) => {
    const found = await embedderOf(tx);
    const isBusy = found?.settings.concurrency === 1 && (await isWaitedFor(tx, found.machine, AFTER_EVERY_LANE));
    return isBusy ? undefined : found;
  });
  return backend && related(intake, backend, query, signal, SEARCH_MS);
}

async function related(intake: Intake, backend: Serving, text: string, signal: AbortSignal, ms: number) {
  const limit = AbortSignal.timeout(ms);
  const model = embeddingModel(intake, backend, AbortSignal.any([signal, limit]));
  const [vector] = await model.embed([storable(text.slice(0, MAX_TEXT))]).catch((error: unknown) => {
    if (error instanceof ModelFailure || limit.aborted || signal.aborted) return [];
    throw error;
  });
  return vector && intake.catalog.asTenant(backend.resource.tenant_id, (tx) => nearest(tx, vector));
}

async function nearest(tx: Tx, values: number[]): Promise<number[]> {
  const query = packed(values);
  const comparable = sql`select id from embeddings where length(signs) = ${values.length}`;
  const { rows: near } = await sql<{ vector: Buffer; passages: number[] }>`
    select vector, to_json(array(
      select passage_id from passage_embeddings where embedding_id = id order by passage_id desc limit ${RESCORED}
    )) as passages
    from embeddings
    where id = any(array(${comparable} order by bit_count(signs # ${query.signs}::varbit) limit ${RESCORED}))`.execute(
    tx,
  );
  const { rows: blind } = await sql<{ vector: Buffer }>`
    select vector from embeddings where id = any(array(${comparable} order by digest limit ${BLIND}))`.execute(tx);

  const bar = barFor(blind.map(({ vector }) => similarity(query.vector, vector)));
  return near
    .map(({ vector, passages }) => ({ passages, score: similarity(query.vector, vector) }))
    .filter(({ score }) => score >= bar)
    .sort((a, b) => b.score - a.score)
    .flatMap(({ passages }) => passages);
}
