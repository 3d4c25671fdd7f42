// What every process of one xixo must agree on.
import { type Kysely, type Selectable, sql } from "kysely";
import type { Tables } from "./tables.ts";

export type Instance = Selectable<Tables["instance"]>;
export type AreaName = keyof Instance["homes"];

export type Db = Kysely<Tables>;

export const getInstance = (db: Db): Promise<Instance> =>
  db.selectFrom("instance").selectAll().executeTakeFirstOrThrow();

export const lockInstance = (tx: Db): Promise<Instance> =>
  tx.selectFrom("instance").selectAll().forUpdate().executeTakeFirstOrThrow();

export async function updateInstance(
  tx: Db,
  { id, key_check, homes }: Pick<Instance, "id" | "key_check" | "homes">,
): Promise<void> {
  await tx
    .updateTable("instance")
    .set({ id, key_check, homes: JSON.stringify(homes) })
    .execute();
}

export const ROOT = sql<string>`resources.settings->>'root'`;

/** xixo's own stores are the folders whose root is not a full path. */
export const ownStores = (db: Db) =>
  db.selectFrom("resources").where("resources.type", "=", "filesystem").where(ROOT, "not like", "/%");

/** The files that the catalog counts on in each area, by their paths from there. */
export const filesIn = (db: Db) => ({
  staging: db
    .selectFrom("feeds")
    .where("staged", "is not", null)
    .select(sql<string>`staged`.as("path")),
  stores: ownStores(db)
    .innerJoin("feed_references", "resource_id", "resources.id")
    .where("gone_at", "is", null)
    .select(sql<string>`${ROOT} || '/' || path`.as("path")),
});

export async function holdsFiles(db: Db, area: AreaName): Promise<boolean> {
  return (await sql`select where exists ${filesIn(db)[area]}`.execute(db)).rows.length > 0;
}

export const attachedFolders = (db: Db) =>
  db
    .selectFrom("resources")
    .selectAll()
    .where("type", "=", "filesystem")
    .where(ROOT, "like", "/%")
    .where("archived", "=", false)
    .execute();
