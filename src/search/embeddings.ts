// The vectors of a tenant's passages: which are wanted, which are known, and which are no longer used.
import { createHash } from "node:crypto";
import { sql } from "kysely";
import { type Catalog, lock, type Tx } from "../catalog/database.ts";
import type { Serving } from "../models/backends.ts";
import { packed } from "./vectors.ts";

export interface Waiting {
  id: number;
  body: string;
  digest: string;
}

const BATCH = 32;

/** Some servers ignore the model's name, so the server is part of it. */
export const nameOf = ({ settings, model }: Serving) => `${settings.base_url} ${model}`;

export async function isEmbeddedBy(tx: Tx, backend: Serving): Promise<boolean> {
  return (await sql`select from tenants where embedded_by = ${nameOf(backend)}`.execute(tx)).rows.length > 0;
}

/** Drops another model's vectors, which puts all their passages back among those that wait. */
export async function adopt(tx: Tx, backend: Serving): Promise<void> {
  if (await isEmbeddedBy(tx, backend)) return;
  await lock(tx, "embeddings");
  await sql`update tenants set embedded_by = ${nameOf(backend)}`.execute(tx);
  await sql`delete from embeddings`.execute(tx);
  await sql`update passage_embeddings set attempts = 0, due_at = now() where attempts > 0`.execute(tx);
}

/**
 * The next passages to embed, newest first. One whose call has failed goes alone, so that it fails no others again.
 * Those of a feed that is being analyzed wait, since its tags may change and its own models come first.
 */
export async function nextBatch(tx: Tx, backend: Serving): Promise<Waiting[]> {
  const { rows } = await sql<{ id: number; body: string; attempts: number }>`
    select id, body, attempts from passage_embeddings join passages on id = passage_id
    where embedding_id is null and due_at <= now()
      and not exists (select from analyses where feed_id = passages.feed_id and status in ('queued', 'running'))
    order by passage_id desc limit ${BATCH}`.execute(tx);
  const digestOf = (body: string) =>
    createHash("sha256")
      .update(`${nameOf(backend)}\n${body}`)
      .digest("hex");
  const batch = rows[0]?.attempts ? rows.slice(0, 1) : rows.filter(({ attempts }) => attempts === 0);
  return batch.map(({ id, body }) => ({ id, body, digest: digestOf(body) }));
}

/** Gives passages the vectors that their texts already have, and returns those that have none. */
export async function linkKnown(tx: Tx, batch: Waiting[]): Promise<Waiting[]> {
  // A passage that is locked is being deleted, and waiting for it could deadlock.
  const { rows } = await sql<{ id: number }>`
    with known as (
      select batch.id, embeddings.id as vector_id
      from unnest(${batch.map(({ id }) => id)}::bigint[], ${batch.map(({ digest }) => digest)}::text[]) as batch (id, digest)
      join embeddings using (digest)
    ), free as (
      select passage_id, vector_id from passage_embeddings join known on id = passage_id
      for no key update of passage_embeddings skip locked
    ), linked as (
      update passage_embeddings as link set embedding_id = vector_id, attempts = 0
      from free where link.passage_id = free.passage_id)
    select id from known`.execute(tx);
  return batch.filter((passage) => !rows.some(({ id }) => id === passage.id));
}

/** `vectors` are by digest. Each starts out as released, in case its passage has gone in the meantime. */
export async function saveVectors(tx: Tx, backend: Serving, batch: Waiting[], vectors: Map<string, number[]>) {
  await lock(tx, "embeddings");
  if (!(await isEmbeddedBy(tx, backend))) return;
  const values = [...vectors].map(([digest, numbers]) => {
    const { signs, vector } = packed(numbers);
    return sql`(${digest}, ${signs}, ${vector})`;
  });
  await sql`
    with saved as (
      insert into embeddings (digest, signs, vector) values ${sql.join(values)}
      on conflict do nothing returning tenant_id, id)
    insert into released_embeddings (tenant_id, embedding_id) select * from saved`.execute(tx);
  await linkKnown(tx, batch);
}

/** They are tried again after 15 seconds, then four times later each time, and in the end daily. */
export async function postpone(tx: Tx, batch: Waiting[]): Promise<void> {
  await sql`
    update passage_embeddings
    set attempts = attempts + 1, due_at = now() + least(interval '15 s' * 4 ^ least(attempts, 7), interval '1 day')
    where passage_id = any(${batch.map(({ id }) => id)})`.execute(tx);
}

/** The tenants that have a backend with an embedding model. */
export async function tenantsThatEmbed({ asOwner }: Catalog) {
  const { rows } = await sql<{ id: number; key: string }>`
    select id, key from tenants where id in (
      select tenant_id from resources where not archived and settings -> 'models' ->> 'embedding' is not null)
  `.execute(asOwner);
  return rows;
}

/** A new version of a file mostly has the old one's text, so its vectors stay until it has been read and embedded. */
export async function deleteUnusedVectors({ asOwner }: Catalog): Promise<void> {
  await sql`
    with settled as (
      select tenant_id from (select distinct tenant_id from released_embeddings) as tenant
      where not exists (select from analyses where tenant_id = tenant.tenant_id and status in ('queued', 'running'))
        and not exists (
          select from passage_embeddings where tenant_id = tenant.tenant_id and embedding_id is null and attempts = 0)
    ), released as (
      delete from released_embeddings
      where tenant_id in (select tenant_id from settled) or released_at < now() - interval '6 hours'
      returning embedding_id)
    delete from embeddings where id in (select embedding_id from released)
      and not exists (select from passage_embeddings where embedding_id = embeddings.id)`.execute(asOwner);
}
