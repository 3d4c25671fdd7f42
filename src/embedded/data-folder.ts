import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { CannotStart, recordedProcess, recordProcess } from "./processes.ts";

export const KEY_FILE = "secret.key";
export const TOKEN_FILE = "token";
export const PID_FILE = "xixo.pid";
/** A restore's working folder, which is there until it has finished. */
export const RESTORING = "restoring";

/** Creates the data folder and keeps a second xixo out of it. Returns the function that lets go. */
export async function claimDataFolder(folder: string): Promise<() => Promise<void>> {
  const pidFile = join(folder, PID_FILE);
  const holder = await recordedProcess(pidFile);
  if (holder !== undefined) {
    throw new CannotStart(`xixo is already running on ${folder}, as process ${holder}. Stop it, or set XIXO_DATA_DIR.`);
  }
  if (existsSync(join(folder, RESTORING))) {
    throw new CannotStart(`A restore into ${folder} was cut off. Empty it and its database, and restore again.`);
  }
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await recordProcess(pidFile, process.pid);
  } catch (error) {
    throw new CannotStart(
      `Cannot write to ${folder} (${(error as Error).message}). Set XIXO_DATA_DIR to another folder.`,
    );
  }
  return () => rm(pidFile, { force: true });
}

/** Gives this process an empty working folder, and deletes those that ended processes on this host left behind. */
export async function claimScratch(given: string) {
  await mkdir(given, { recursive: true });
  const folder = await realpath(given);
  const parent = join(folder, "scratch", hostname());
  const remove = (name: string) => rm(join(parent, name), { recursive: true, force: true, maxRetries: 3 });
  const release = (pid: string) => remove(pid).then(() => remove(`${pid}.pid`));
  await mkdir(parent, { recursive: true });
  for (const name of await readdir(parent)) {
    if (/^\d+$/.test(name) && !(await recordedProcess(join(parent, `${name}.pid`)))) await release(name);
  }
  const own = String(process.pid);
  await recordProcess(join(parent, `${own}.pid`), process.pid);
  await mkdir(join(parent, own));
  return { folder, scratch: join(parent, own), release: () => release(own) };
}

/** The secret in a file that only this user can read. It is made on first use, or replaced by `given`. */
export async function keptSecret(file: string, given?: string): Promise<{ secret: string; isNew: boolean }> {
  const kept = (await readFile(file, "utf8").catch(() => "")).trim();
  const secret = given ?? (kept || randomBytes(32).toString("base64url"));
  if (secret !== kept) await writeFile(file, secret, { mode: 0o600, flush: true });
  return { secret, isNew: !given && !kept };
}
