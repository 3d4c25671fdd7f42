import { randomBytes } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CannotStart, recordedProcess, recordProcess } from "./processes.ts";

/** Creates the data folder and keeps a second xixo out of it. Returns the function that lets go. */
export async function claimDataFolder(folder: string): Promise<() => Promise<void>> {
  const pidFile = join(folder, "xixo.pid");
  const holder = await recordedProcess(pidFile);
  if (holder !== undefined) {
    throw new CannotStart(`xixo is already running on ${folder}, as process ${holder}. Stop it, or set XIXO_DATA_DIR.`);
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

/** The secret in a file that only this user can read. It is made on first use, or replaced by `given`. */
export async function keptSecret(file: string, given?: string): Promise<{ secret: string; isNew: boolean }> {
  const kept = (await readFile(file, "utf8").catch(() => "")).trim();
  const secret = given ?? (kept || randomBytes(32).toString("base64url"));
  if (secret !== kept) await writeFile(file, secret, { mode: 0o600, flush: true });
  return { secret, isNew: !given && !kept };
}
