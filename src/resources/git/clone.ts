import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import PQueue from "p-queue";
import { git } from "../../programs/git.ts";
import { limited } from "../remote.ts";
import { Unreachable } from "../source.ts";
import type { Tip } from "./origin.ts";

export type Clone = ReturnType<typeof cloneIn>;

/** The one ref of a clone. */
export const TIP = "refs/tip";
const FETCH_MS = 30 * 60_000;
/** An analysis looks for its file at every step, and need not ask the server each time. */
const FRESH_MS = 60_000;

/** A bare repository with a branch's last commit. It has no work tree, so nothing in it is ever checked out or run. */
export function cloneIn(folder: string, tipOf: (signal: AbortSignal) => Promise<Tip>) {
  const turns = new PQueue({ concurrency: 1 });
  let updatedAt = 0;

  const commitHere = (signal: AbortSignal) =>
    git(folder, ["rev-parse", "--verify", TIP], signal).then(
      ({ stdout }) => stdout,
      () => undefined,
    );

  /** A lock that is older than any fetch may be was left by a crash, and would bar every later one. */
  async function clearOldLocks() {
    for (const name of await readdir(folder, { recursive: true })) {
      if (!name.endsWith(".lock")) continue;
      if ((await stat(join(folder, name))).mtimeMs < Date.now() - FETCH_MS) await rm(join(folder, name));
    }
  }

  async function fetch({ url, config, ref }: Tip, signal: AbortSignal) {
    await mkdir(folder, { recursive: true });
    await clearOldLocks();
    await git(folder, ["init", "--bare", "--template="], signal);
    const only = ["--depth=1", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
    await git(folder, ["fetch", "--quiet", ...only, url, `+${ref}:${TIP}`], signal, config);
  }

  /** Catches up with the server, and returns the commit. */
  const update = (signal?: AbortSignal) =>
    turns.add(async () => {
      const limit = limited(signal, FETCH_MS);
      const tip = await tipOf(limit);
      const failed = new Unreachable(`The branch could not be fetched from ${new URL(tip.url).origin}.`);
      if ((await commitHere(limit)) !== tip.commit) await fetch(tip, limit).catch(() => Promise.reject(failed));
      const commit = await commitHere(limit);
      if (!commit) throw failed;
      updatedAt = Date.now();
      return commit;
    });

  return { folder, update, isFresh: () => Date.now() - updatedAt < FRESH_MS };
}
