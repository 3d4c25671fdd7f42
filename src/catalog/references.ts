import type { Selectable, UpdateObject } from "kysely";
import { NOW, type Tx } from "./database.ts";
import { notFound } from "./refusal.ts";
import type { Role, Tables } from "./tables.ts";

export type Reference = Selectable<Tables["feed_references"]>;
type NewReference = Pick<Reference, "feed_id" | "resource_id" | "role" | "path" | "mime" | "version" | "digest">;

const references = (tx: Tx) => tx.selectFrom("feed_references").selectAll();

export async function getReference(tx: Tx, id: number): Promise<Reference> {
  return (await references(tx).where("id", "=", id).executeTakeFirst()) ?? notFound(`reference ${id}`);
}

export const referenceOf = (tx: Tx, feedId: number, role: Role) =>
  references(tx).where("feed_id", "=", feedId).where("role", "=", role).executeTakeFirst();

export const originalOf = (tx: Tx, feedId: number) => referenceOf(tx, feedId, "original");

export const referenceAt = (tx: Tx, resourceId: number, path: string) =>
  references(tx).where("resource_id", "=", resourceId).where("path", "=", path).executeTakeFirst();

export async function contentOf(tx: Tx, referenceId: number): Promise<Buffer | undefined> {
  const kept = tx.selectFrom("record_contents").select("content").where("reference_id", "=", referenceId);
  return (await kept.executeTakeFirst())?.content;
}

export const anyReferenceIn = (tx: Tx, resourceId: number) =>
  references(tx).where("resource_id", "=", resourceId).where("gone_at", "is", null).limit(1).executeTakeFirst();

/** Says where xixo has written a feed's bytes for one role. */
export function saveReference(tx: Tx, reference: NewReference): void {
  const fresh = { ...reference, written: reference.digest, changed_at: NOW, seen_at: NOW, gone_at: null };
  void tx.send(
    tx
      .insertInto("feed_references")
      .values(fresh)
      .onConflict((conflict) => conflict.columns(["feed_id", "role"]).doUpdateSet(fresh)),
  );
}

export function updateOriginal(tx: Tx, feedId: number, changes: UpdateObject<Tables, "feed_references">): void {
  void tx.send(
    tx.updateTable("feed_references").set(changes).where("feed_id", "=", feedId).where("role", "=", "original"),
  );
}
