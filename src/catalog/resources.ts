import type { Insertable, Selectable, UpdateObject } from "kysely";
import { NOW, storable, type Tx } from "./database.ts";
import { notFound, Refusal } from "./refusal.ts";
import type { Tables } from "./tables.ts";

export type Resource = Selectable<Tables["resources"]>;
type ResourceChanges = UpdateObject<Tables, "resources">;

const resources = (tx: Tx) => tx.selectFrom("resources").selectAll();
const attached = (tx: Tx) => resources(tx).where("internal", "=", false);

export const getResource = (tx: Tx, id: number) => resources(tx).where("id", "=", id).executeTakeFirstOrThrow();

export const findResource = (tx: Tx, key: string) => attached(tx).where("key", "=", key).executeTakeFirst();

export const resourceNamed = async (tx: Tx, key: string) =>
  (await findResource(tx, key)) ?? notFound(`resource "${key}"`);

export const internalStore = (tx: Tx, key: "children" | "derived") =>
  resources(tx).where("key", "=", key).executeTakeFirstOrThrow();

/** The tenant's own resources: the defaults first, then by key. */
export const listResources = (tx: Tx) =>
  attached(tx).orderBy("default_storage", "desc").orderBy("default_backend", "desc").orderBy("key").execute();

/** Those of them that are not archived, of one type or of any. */
export const activeResources = async (tx: Tx, type?: string) =>
  (await listResources(tx)).filter((one) => !one.archived && one.type === (type ?? one.type));

export async function createResource(tx: Tx, resource: Insertable<Tables["resources"]>): Promise<Resource> {
  const created = await tx
    .insertInto("resources")
    .values(resource)
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .executeTakeFirst();
  if (!created) throw new Refusal("invalid", "key_taken", `The key "${resource.key}" is taken.`);
  return created;
}

/** Making it a default takes that from the resource that was. */
export async function updateResource(tx: Tx, id: number, changes: ResourceChanges): Promise<Resource> {
  for (const column of ["default_storage", "default_backend"] as const) {
    if (changes[column]) await tx.updateTable("resources").set(column, false).where(column, "=", true).execute();
  }
  return tx.updateTable("resources").set(changes).where("id", "=", id).returningAll().executeTakeFirstOrThrow();
}

export interface Health {
  away: boolean;
  problem?: string;
}

export const recordHealth = (tx: Tx, id: number, { away, problem }: Health) =>
  updateResource(tx, id, { away, problem: problem ? storable(problem) : null, checked_at: NOW });
