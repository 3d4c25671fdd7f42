import type { Selectable, Updateable } from "kysely";
import type { Tx } from "./database.ts";
import { notFound } from "./refusal.ts";
import type { Tables } from "./tables.ts";

export type Resource = Selectable<Tables["resources"]>;
type ResourceChanges = Pick<Updateable<Tables["resources"]>, "accepts" | "max_bytes" | "archived">;

const resources = (tx: Tx) => tx.selectFrom("resources").selectAll();

export const getResource = (tx: Tx, id: number) => resources(tx).where("id", "=", id).executeTakeFirstOrThrow();

export const internalStore = (tx: Tx, key: "children" | "derived") =>
  resources(tx).where("key", "=", key).executeTakeFirstOrThrow();

/** The tenant's own resources: the default storage first, then by key. */
export const listResources = (tx: Tx) =>
  resources(tx).where("internal", "=", false).orderBy("default_storage", "desc").orderBy("key").execute();

export async function changeResource(tx: Tx, key: string, changes: ResourceChanges): Promise<Resource> {
  const changed = await tx
    .updateTable("resources")
    .set({ key, ...changes })
    .where("key", "=", key)
    .where("internal", "=", false)
    .returningAll()
    .executeTakeFirst();
  return changed ?? notFound(`resource "${key}"`);
}
