import { type Kysely, sql } from "kysely";
import type { Catalog } from "./database.ts";
import type { Tables } from "./tables.ts";

const LOCK = sql`hashtextextended('backup', 0)`;

/**
 * A file that the catalog has let go of is deleted only while this holds, since a backup's snapshot may still count on
 * it. A backup that begins just afterwards takes a snapshot that does not.
 */
export const NO_BACKUP = sql<boolean>`(select pg_try_advisory_xact_lock_shared(${LOCK}))`;

export async function isBackingUp({ asOwner }: Catalog): Promise<boolean> {
  return (await sql`select where ${NO_BACKUP}`.execute(asOwner)).rows.length === 0;
}

/** Keeps xixo from deleting files until `work` has ended. It throws if that did not hold to the end. */
export const keepingFiles = <T>({ asOwner }: Catalog, work: (db: Kysely<Tables>) => Promise<T>) =>
  asOwner.connection().execute(async (db) => {
    await sql`select pg_advisory_lock(${LOCK})`.execute(db);
    return work(db).finally(() => sql`select pg_advisory_unlock(${LOCK})`.execute(db));
  });

/** Runs `work` on the database as it is at one moment, which pg_dump can share by the snapshot's name. */
export const atOneMoment = <T>(db: Kysely<Tables>, work: (tx: Kysely<Tables>, snapshot: string) => Promise<T>) =>
  db
    .transaction()
    .setIsolationLevel("repeatable read")
    .execute(async (tx) => {
      const { rows } = await sql<{ name: string }>`select pg_export_snapshot() as name`.execute(tx);
      return work(tx, rows[0]?.name ?? "");
    });

export async function postgresMajor({ asOwner }: Catalog): Promise<number> {
  const version = sql<{ major: number }>`select current_setting('server_version_num')::integer / 10000 as major`;
  return (await version.execute(asOwner)).rows[0]?.major ?? 0;
}
