import { readdir, readFile } from "node:fs/promises";
import { type Kysely, type Migration, Migrator, sql } from "kysely";
import { CannotStart } from "../embedded/processes.ts";
import type { Catalog } from "./database.ts";

const FOLDER = new URL("../../migrations/", import.meta.url);

/** Runs the migrations that this database has not had, in one transaction and under a lock. */
export async function migrate(catalog: Catalog): Promise<void> {
  await pendingMigrations(catalog);
  const { error } = await new Migrator({ db: catalog.asOwner, provider: { getMigrations } }).migrateToLatest();
  if (error) throw error as Error;
}

/** The names of the migrations that a database has had. */
export async function migrationsOf({ asOwner }: Pick<Catalog, "asOwner">): Promise<string[]> {
  const table = await sql`select where to_regclass('kysely_migration') is not null`.execute(asOwner);
  if (table.rows.length === 0) return [];
  const { rows } = await sql<{ name: string }>`select name from kysely_migration order by name`.execute(asOwner);
  return rows.map(({ name }) => name);
}

/** The migrations that are still to come after these. Refuses `what` if it has had one that this release lacks. */
export async function pendingAfter(had: string[], what: string): Promise<string[]> {
  const known = await readdir(FOLDER);
  const unknown = had.find((name) => !known.includes(name));
  if (unknown) {
    throw new CannotStart(`${what} is from a newer release of xixo, with the migration ${unknown}. Upgrade this one.`);
  }
  return known.filter((name) => !had.includes(name));
}

export const pendingMigrations = async (catalog: Catalog) => pendingAfter(await migrationsOf(catalog), "The database");

async function getMigrations(): Promise<Record<string, Migration>> {
  const migration = (name: string) => ({
    async up(db: Kysely<unknown>) {
      await sql.raw(await readFile(new URL(name, FOLDER), "utf8")).execute(db);
    },
  });
  return Object.fromEntries((await readdir(FOLDER)).map((name) => [name, migration(name)]));
}
