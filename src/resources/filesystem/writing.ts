import { copyFile, link, lstat, mkdir, open, realpath, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { draftNameFor, type Store } from "../source.ts";
import type { Folder } from "./folder.ts";

const IN_THE_WAY = ["EEXIST", "EISDIR", "ENOTDIR", "ENAMETOOLONG", "EINVAL", "EILSEQ"];

/** Flushes a file, or a folder's list of names, to the disk. */
export async function flush(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

/** Where a path really leads, as far as it exists. */
const nearestReal = (path: string): Promise<string> => realpath(path).catch(() => nearestReal(dirname(path)));

export function writerFor(folder: Folder): Pick<Store, "write" | "remove"> {
  async function write(path: string, file: string, replace: boolean) {
    const target = folder.localPath(path);
    if (!replace && (await lstat(target).catch(() => undefined))) return undefined;
    if (!folder.own && !folder.isOpenToUs(await nearestReal(dirname(target)))) return undefined;
    const draft = join(dirname(target), draftNameFor(path));
    const firstNew = await mkdir(dirname(target), { recursive: true });
    try {
      await rm(draft, { force: true });
      await link(file, draft).catch(() => copyFile(file, draft));
      await flush(draft);
      await rename(draft, target);
    } finally {
      await rm(draft, { force: true });
    }
    for (let name = target; name.length >= (firstNew ?? target).length; name = dirname(name)) {
      await flush(dirname(name));
    }
    return (await folder.find(path))?.version;
  }

  return {
    async write(path, file, { replace }) {
      await folder.check();
      return write(path, file, replace).catch(folder.unless(IN_THE_WAY));
    },
    remove: (path) => rm(folder.localPath(path), { force: true }).catch(folder.unless([])),
  };
}
