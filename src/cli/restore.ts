import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, readdir, realpath, rm } from "node:fs/promises";
import { join, posix } from "node:path";
import type { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { finished, pipeline } from "node:stream/promises";
import PQueue from "p-queue";
import { queueAnalyses } from "../catalog/analyses.ts";
import type { Catalog } from "../catalog/database.ts";
import { getInstance, updateInstance } from "../catalog/instance.ts";
import { migrate, pendingAfter } from "../catalog/migrate.ts";
import { adoptFiles, forgetTemporal, isEmpty, provideTenantRole, type RestoredFile } from "../catalog/restoring.ts";
import { claimDataFolder, KEY_FILE, keptSecret, RESTORING, TOKEN_FILE } from "../embedded/data-folder.ts";
import { CannotStart } from "../embedded/processes.ts";
import { URGENT_LANE } from "../intake/contract.ts";
import { digestOf } from "../intake/originals.ts";
import { postgresTool } from "../programs/pg-dump.ts";
import { moveInto, requireVacant } from "./agreement.ts";
import { DUMP, type Manifest, manifest, MANIFEST, readArchive } from "./archive.ts";
import { type Areas, areasOf, stagingFolderOf } from "./areas.ts";
import { connectToDatabase, startDatabase } from "./connect.ts";
import { type Lifetime, runToEnd } from "./lifetime.ts";
import type { Settings } from "./settings.ts";

const UPLOADS = 8;
const PG_RESTORE = ["--single-transaction", "--no-owner", "--no-comments", "--no-tablespaces"];

/** Restores a backup into an empty data folder and database, with its files wherever the settings say. */
export const restore = (settings: Settings, file: string) =>
  runToEnd(settings, async (lifetime, signal) => {
    await requireEmpty(settings.XIXO_DATA_DIR);
    const about = await verified(file, signal);
    await pendingAfter(about.migrations, "The backup");
    if ((settings.XIXO_SECRET_KEY ?? about.secret_key) !== about.secret_key) {
      throw new CannotStart("XIXO_SECRET_KEY is not the key of this backup. Leave it out: the backup has its own.");
    }
    const pgRestore = postgresTool("pg_restore", about.postgres);

    const { folder, scratch, keep } = await claimForRestore(settings.XIXO_DATA_DIR, lifetime);
    const url = await startDatabase(settings, lifetime);
    const catalog = await connectToDatabase(url, lifetime);
    if (!(await isEmpty(catalog))) throw new CannotStart("The database is not empty. Set DATABASE_URL to a new one.");
    await provideTenantRole(catalog);

    // Under a new id it has its own workflows, task queues and schedules, whatever the old one left in Temporal.
    const id = randomUUID().slice(0, 8);
    const areas = areasOf(settings, folder);
    for (const area of Object.values(areas)) await requireVacant(area, id);
    const files = await unpack({ file, areas, id, scratch, signal });
    await keptSecret(join(folder, KEY_FILE), about.secret_key);
    if (about.token) await keptSecret(join(folder, TOKEN_FILE), about.token);

    await pgRestore.run(url, [...PG_RESTORE, join(scratch, DUMP)], signal);
    await migrate(catalog);
    await takeOver({ catalog, areas, id, scratch, files });
    await keep();
    console.log(`Restored the backup of ${about.taken_at} to ${folder}. Start it with \`xixo serve\`.`);
  });

const contentsOf = async (folder: string) =>
  (existsSync(folder) ? await readdir(folder) : []).filter((name) => name !== "lost+found");

async function requireEmpty(folder: string): Promise<void> {
  if ((await contentsOf(folder)).length === 0) return;
  throw new CannotStart(`${folder} is not empty. Set XIXO_DATA_DIR to a folder that is, or to a new one.`);
}

/** Reads the whole backup before anything is written. */
async function verified(file: string, signal: AbortSignal): Promise<Manifest> {
  if (!existsSync(file)) throw new CannotStart(`There is no backup at ${file}.`);
  let about: unknown;
  async function check(name: string, bytes: Readable) {
    const isOurs =
      [MANIFEST, DUMP].includes(name) || (/^(stores|staging)\//.test(name) && posix.normalize(name) === name);
    if (!isOurs) throw new Error(`it holds ${JSON.stringify(name)}`);
    if (name === MANIFEST) about = await json(bytes);
    else await finished(bytes.resume());
  }
  try {
    await readArchive(file, check, signal);
    if (!about) throw new Error(`it has no ${MANIFEST}`);
    return manifest.parse(about);
  } catch (error) {
    throw new CannotStart(`${file} is damaged, or is not a backup of xixo (${(error as Error).message}).`);
  }
}

/** Unless `keep` is called, the folder is left as empty as it was found. After a crash, no service starts on it. */
async function claimForRestore(given: string, lifetime: Lifetime) {
  await requireEmpty(given);
  lifetime.onStop(await claimDataFolder(given));
  const folder = await realpath(given);
  const scratch = join(folder, RESTORING);
  await mkdir(scratch);
  let isKept = false;
  lifetime.onStop(async () => {
    for (const name of isKept ? [] : await contentsOf(folder)) await rm(join(folder, name), { recursive: true });
  });
  async function keep() {
    isKept = true;
    await rm(scratch, { recursive: true });
  }
  return { folder, scratch, keep };
}

interface Destination {
  areas: Areas;
  id: string;
  scratch: string;
}

/** Puts the files in their areas and the dump in `scratch`, and returns the files of xixo's own stores. */
async function unpack({ file, areas, id, scratch, signal }: Destination & { file: string; signal: AbortSignal }) {
  const files: RestoredFile[] = [];
  const writes = new PQueue({ concurrency: UPLOADS });
  const failure = new AbortController();

  async function write(name: string, spool: string) {
    const isStaged = name.startsWith("staging/");
    const path = isStaged ? `${stagingFolderOf(id)}/${posix.basename(name)}` : name;
    const { top, where } = isStaged ? areas.staging : areas.stores;
    const digest = await digestOf(spool);
    const version = await top.write(path, spool, { replace: false });
    if (!version) throw new CannotStart(`Something is in the way of ${JSON.stringify(path)} in ${where}. Empty that.`);
    if (!isStaged) files.push({ path, version, digest });
    await rm(spool);
  }
  async function take(name: string, bytes: Readable) {
    const spool = join(scratch, [MANIFEST, DUMP].includes(name) ? name : randomUUID());
    await pipeline(bytes, createWriteStream(spool));
    if ([MANIFEST, DUMP].includes(name)) return;
    writes.add(() => write(name, spool)).catch((error: unknown) => failure.abort(error));
    await writes.onEmpty();
    failure.signal.throwIfAborted();
  }
  await readArchive(file, take, signal).finally(() => writes.onIdle());
  failure.signal.throwIfAborted();
  return files;
}

async function takeOver({
  catalog,
  areas,
  id,
  scratch,
  files,
}: Destination & { catalog: Catalog; files: RestoredFile[] }) {
  const homes = {
    stores: await moveInto(areas.stores, id, scratch),
    staging: await moveInto(areas.staging, id, scratch),
  };
  const replaced = await catalog.acrossTenants(async (tx) => {
    await updateInstance(tx, { ...(await getInstance(tx)), id, homes });
    await forgetTemporal(tx);
    return adoptFiles(tx, files);
  });
  for (const { tenant_id, feed_id } of replaced) {
    await catalog.asTenant(tenant_id, (tx) => queueAnalyses(tx, [{ feed_id, lane: URGENT_LANE }], "sync", 0));
  }
}
