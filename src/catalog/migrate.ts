import { readdir, readFile } from "node:fs/promises";
import { type Kysely, type Migration, Migrator, sql } from "kysely";
import type { Catalog } from "./database.ts";

const FOLDER = new URL("../../migrations/", import.meta.url);

/** Runs the migrations that this database has not had, in one transaction and under a lock. */
export async function migrate(catalog: Catalog): Promise<void> {
  const { error } = await new Migrator({ db: catalog.asOwner, provider: { getMigrations } }).migrateToLatest();
  if (error) throw error as Error;
}

async function getMigrations(): Promise<Record<string, Migration>> {
  const migration = (name: string) => ({
    async up(db: Kysely<unknown>) {
      await sql.raw(await readFile(new URL(name, FOLDER), "utf8")).execute(db);
    },
  });
  return Object.fromEntries((await readdir(FOLDER)).map((name) => [name, migration(name)]));
}
