import { createWriteStream, existsSync } from "node:fs";
import { mkdtemp, open, readFile, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { pMapIterable } from "p-map";
import { atOneMoment, keepingFiles, postgresMajor } from "../catalog/backups.ts";
import { type Db, filesIn, getInstance, ownStores, ROOT } from "../catalog/instance.ts";
import { migrationsOf, pendingAfter } from "../catalog/migrate.ts";
import { claimDataFolder, TOKEN_FILE } from "../embedded/data-folder.ts";
import { hasCluster, runningPostgres } from "../embedded/postgres.ts";
import { CannotStart } from "../embedded/processes.ts";
import { postgresTool } from "../programs/pg-dump.ts";
import { flush } from "../resources/filesystem/writing.ts";
import type { Store } from "../resources/source.ts";
import { joinInstance } from "./agreement.ts";
import { DUMP, type Manifest, MANIFEST, type Member, writeArchive } from "./archive.ts";
import { type Areas, areasOf, stagingFolderOf } from "./areas.ts";
import { connectToDatabase, startDatabase } from "./connect.ts";
import { type Lifetime, runToEnd } from "./lifetime.ts";
import type { Settings } from "./settings.ts";

const DOWNLOADS = 8;

/** Writes the database, the key, xixo's own stores and the staged files to one file, or to a new one in a folder. */
export const backup = (settings: Settings, place: string) =>
  runToEnd(settings, async (lifetime, signal) => {
    const taken_at = new Date().toISOString();
    const target = await targetAt(resolve(place), taken_at);
    const url = await databaseOf(settings, lifetime);
    const catalog = await connectToDatabase(url, lifetime);
    const migrations = await migrationsOf(catalog);
    if (migrations.length === 0) throw new CannotStart("The database is empty. Check DATABASE_URL.");
    await pendingAfter(migrations, "The database");
    const pgDump = postgresTool("pg_dump", await postgresMajor(catalog));

    const instance = await getInstance(catalog.asOwner);
    const areas = areasOf(settings, await realpath(settings.XIXO_DATA_DIR).catch(() => settings.XIXO_DATA_DIR));
    const about: Manifest = {
      ...{ migrations, postgres: pgDump.major, instance: instance.id, taken_at },
      secret_key: (await joinInstance(settings, instance, areas)).key,
      token: await readFile(join(settings.XIXO_DATA_DIR, TOKEN_FILE), "utf8").catch(() => undefined),
    };

    const draft = await mkdtemp(`${target}.partial-`);
    lifetime.onStop(() => rm(draft, { recursive: true, force: true, maxRetries: 3 }));
    const { counted, copied } = await keepingFiles(catalog, async (db) => {
      const { counted, roots } = await atOneMoment(db, async (tx, snapshot) => {
        await pgDump.run(url, ["--format=custom", `--snapshot=${snapshot}`, `--file=${join(draft, DUMP)}`], signal);
        return filesOf(tx, instance.id);
      });
      const paths = new Set([...counted, ...(await listed(areas, roots, signal))]);
      const copied = new Set<string>();
      async function* members(): AsyncGenerator<Member> {
        yield { name: MANIFEST, content: JSON.stringify(about) };
        yield { name: DUMP, content: await open(join(draft, DUMP)) };
        const opening = async (name: string, index: number) => {
          const { top } = name.startsWith("stores/") ? areas.stores : areas.staging;
          return { name, content: await opened(top, name, join(draft, String(index)), signal) };
        };
        for await (const { name, content } of pMapIterable(paths, opening, { concurrency: DOWNLOADS })) {
          if (!content) continue;
          copied.add(name);
          yield { name, content };
        }
      }
      await writeArchive(join(draft, "archive"), members(), signal);
      return { counted, copied };
    });
    await rename(join(draft, "archive"), target);
    await flush(dirname(target));

    const lost = counted.filter((path) => !copied.has(path));
    for (const path of lost) {
      console.error(`The catalog has ${JSON.stringify(path)}, but that file is gone.`);
    }
    if (lost.length > counted.length / 2) {
      throw new CannotStart(`${target} lacks most of the catalog's files. Is the folder of xixo's stores mounted?`);
    }
    console.log(`Backed up the database, the key and ${copied.size} file${copied.size === 1 ? "" : "s"} to ${target}`);
  });

async function targetAt(place: string, time: string): Promise<string> {
  const isFolder = async (path: string) => (await stat(path).catch(() => undefined))?.isDirectory();
  const target = (await isFolder(place)) ? join(place, `xixo-${time.replace(/[-:]|\.\d+/g, "")}.tar.gz`) : place;
  if (existsSync(target)) throw new CannotStart(`${target} already exists. Give another name, or a folder.`);
  if (!(await isFolder(dirname(target)))) throw new CannotStart(`There is no folder ${dirname(target)}.`);
  return target;
}

/** The embedded Postgres is the running service's, or else is started for the backup. */
async function databaseOf(settings: Settings, lifetime: Lifetime): Promise<string> {
  const { DATABASE_URL, XIXO_DATA_DIR: folder } = settings;
  const running = DATABASE_URL ?? (await runningPostgres(folder));
  if (running) return running;
  if (!hasCluster(folder)) {
    throw new CannotStart(
      `There is no database in ${folder}. Set XIXO_DATA_DIR or DATABASE_URL as the service has it.`,
    );
  }
  // Postgres's files would be handed to another user, and the service could not start again.
  if ((await stat(join(folder, "postgres.password"))).uid !== process.getuid?.()) {
    throw new CannotStart("While the service is stopped, run this as the user that it runs as.");
  }
  lifetime.onStop(await claimDataFolder(folder));
  return startDatabase(settings, lifetime);
}

/** The files that the catalog counts on, and the stores that may hold others as well, such as a forgotten original. */
async function filesOf(tx: Db, instanceId: string) {
  const { staging, stores } = filesIn(tx);
  const staged = (await staging.execute()).map(({ path }) => `${stagingFolderOf(instanceId)}/${path}`);
  const roots = await ownStores(tx).where("internal", "=", false).select(ROOT.as("root")).execute();
  return {
    counted: staged.concat((await stores.execute()).map(({ path }) => path)),
    roots: roots.map(({ root }) => root),
  };
}

async function listed({ stores }: Areas, roots: string[], signal: AbortSignal): Promise<string[]> {
  const paths = [];
  for (const root of roots) {
    const store = stores.at(root);
    // A walk would make the folder, and perhaps not as the service's user.
    if (store.localPath && !existsSync(store.localPath(""))) continue;
    for await (const { entries } of store.walk({}, signal)) {
      paths.push(...entries.map(({ path }) => `${root}/${path}`));
    }
  }
  return paths;
}

/** A tar file gives each member's size first, so an object in a bucket goes by way of `spool`. */
async function opened(store: Store, path: string, spool: string, signal: AbortSignal) {
  if (!(await store.find(path))) return undefined;
  if (store.localPath) return open(store.localPath(path));
  await pipeline(await store.read(path, signal), createWriteStream(spool));
  return open(spool).finally(() => rm(spool));
}
