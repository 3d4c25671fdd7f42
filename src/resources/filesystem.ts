import { createHash } from "node:crypto";
import { copyFile, link, lstat, mkdir, open, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Store, Unreachable } from "./store.ts";

const NOTHING_THERE = ["ENOENT", "ENOTDIR", "ENAMETOOLONG"];
const IN_THE_WAY = ["EEXIST", "EISDIR", "ENOTDIR", "ENAMETOOLONG", "EINVAL", "EILSEQ"];

/** Flushes a file, or a folder's list of names, to the disk. */
export async function flush(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

export function filesystemStore({ key, root }: { key: string; root: string }): Store {
  const localPath = (path: string) => join(root, path);

  function unreachable(error: unknown): never {
    const { code = "unknown error" } = error as NodeJS.ErrnoException;
    throw new Unreachable(`The store "${key}" cannot be reached (${code}).`, { cause: error });
  }

  const unless = (codes: string[]) => (error: unknown) =>
    codes.includes((error as NodeJS.ErrnoException).code ?? "") ? undefined : unreachable(error);

  async function version(path: string) {
    const file = await stat(localPath(path)).catch(unless(NOTHING_THERE));
    if (file?.isFile()) return `${file.size}:${file.mtimeMs}`;
    // A file is gone only if the store is there without it.
    await stat(`${root}/`).catch(unreachable);
    return undefined;
  }

  async function write(path: string, source: string, replace: boolean) {
    const target = localPath(path);
    if (!replace && (await lstat(target).catch(() => undefined))) return undefined;
    // Named for its target, so that a write that is tried again after a crash clears the last one's draft.
    const draft = join(dirname(target), `.xixo-${createHash("sha256").update(path).digest("hex").slice(0, 16)}`);
    const firstNew = await mkdir(dirname(target), { recursive: true });
    try {
      await rm(draft, { force: true });
      await link(source, draft).catch(() => copyFile(source, draft));
      await flush(draft);
      await rename(draft, target);
    } finally {
      await rm(draft, { force: true });
    }
    for (let name = target; name.length >= (firstNew ?? target).length; name = dirname(name))
      await flush(dirname(name));
    return version(path);
  }

  return {
    localPath,
    version,
    async write(path, source, { replace }) {
      await mkdir(root, { recursive: true }).catch(unreachable);
      return write(path, source, replace).catch(unless(IN_THE_WAY));
    },
    remove: (path) => rm(localPath(path), { force: true }).catch(unreachable),
  };
}
