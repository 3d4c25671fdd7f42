import { createReadStream, type Stats } from "node:fs";
import { mkdir, opendir, realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import { type Source, Unreachable } from "../source.ts";
import { walk } from "./walk.ts";

export type Folder = ReturnType<typeof folderAt>;

const NOTHING_THERE = ["ENOENT", "ENOTDIR", "ENAMETOOLONG", "ELOOP"];

export const isWithin = (folder: string, path: string) => join(path, sep).startsWith(join(folder, sep));

const versionOf = ({ size, mtimeMs }: Stats) => `${size}:${mtimeMs}`;

/** `root` has no symbolic link in it. One of xixo's `own` stores is made when it is first needed. */
export function folderAt({ key, root, own, dataDir }: { key: string; root: string; own: boolean; dataDir: string }) {
  const localPath = (path: string) => join(root, path);
  // The data folder holds every tenant's files and the secret key, so a folder above it does not lead into it.
  const isOpenToUs = (path: string) => isWithin(root, path) && (isWithin(dataDir, root) || !isWithin(dataDir, path));

  function unreachable(error: unknown): never {
    const { code = "unknown error" } = error as NodeJS.ErrnoException;
    throw error instanceof Unreachable ? error : new Unreachable(`The store "${key}" cannot be reached (${code}).`);
  }

  const unless = (codes: string[]) => (error: unknown) =>
    codes.includes((error as NodeJS.ErrnoException).code ?? "") ? undefined : unreachable(error);

  async function check(): Promise<undefined> {
    if (own) await mkdir(root, { recursive: true }).catch(unreachable);
    else if ((await realpath(root).catch(unreachable)) !== root) unreachable({ code: "it has become a link" });
    await (await opendir(root).catch(unreachable)).close();
  }

  const source = {
    localPath,
    read: (path) => Promise.resolve(createReadStream(localPath(path))),
    async find(path) {
      const target = own ? localPath(path) : await realpath(localPath(path)).catch(unless(NOTHING_THERE));
      const file = target && isOpenToUs(target) ? await stat(target).catch(unless(NOTHING_THERE)) : undefined;
      if (file?.isFile()) return { path, version: versionOf(file) };
      // A file is gone only if the folder is there without it.
      const folder = await opendir(root).catch(unreachable);
      if (!(await folder.read().finally(() => folder.close())) && !own) {
        throw new Unreachable(
          `The folder of "${key}" is empty, so it may not be mounted. If it is, put any file in it.`,
        );
      }
      return undefined;
    },
    async *walk({ cursor, since = [] }, signal) {
      await check();
      return yield* walk({
        root,
        after: cursor as string | undefined,
        mounted: since as string[],
        isOpenToUs,
        versionOf,
        signal,
      });
    },
  } satisfies Source;

  return { ...source, check, isOpenToUs, unless, own };
}
