import { lstat as lstatLater, type Stats } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isClutter } from "../clutter.ts";
import { leftOut, type Page, type Walked } from "../source.ts";

interface Walk {
  root: string;
  /** The last path of the last saved page. */
  after?: string;
  /** The subfolders at which an earlier walk found another file system mounted. */
  mounted: string[];
  isOpenToUs: (path: string) => boolean;
  versionOf: (file: Stats) => string;
  signal: AbortSignal;
}

interface Seen {
  version: string;
  /** Milliseconds since it last changed. */
  age: number;
}

const PAGE = 1000;
/** A file that has changed within this long may still be being written. */
const SETTLING_MS = 1000;

/** Lists a folder's files in the order of their paths, so that it can go on from any of them. It follows no link. */
export async function* walk({
  root,
  after = "",
  mounted,
  isOpenToUs,
  versionOf,
  signal,
}: Walk): AsyncGenerator<Page, Walked> {
  const unreadable: string[] = [];
  const spared: string[] = [];
  const mounts = new Set(mounted);

  function cannotRead(path: string, error: unknown): undefined {
    // A name that is not UTF-8 is listed with a replacement character, and then not found by it.
    if ((error as NodeJS.ErrnoException).code === "ENOENT" && path && !path.includes("\ufffd")) return;
    spared.push(path);
    unreadable.push(path || "the folder itself");
  }

  async function* pathsIn(folder: string, outerDevice?: number): AsyncGenerator<string[]> {
    const [listed, device] = await Promise.all([
      readdir(join(root, folder), { withFileTypes: true }).catch((error: unknown) => cannotRead(folder, error)),
      lstat(join(root, folder)).then(
        ({ dev }) => dev,
        () => undefined,
      ),
    ]);
    if (folder && device !== outerDevice) mounts.add(folder);
    if (listed?.length === 0 && mounts.has(folder)) cannotRead(folder, { code: "ENODEV" });
    const paths = (listed ?? [])
      .filter((entry) => !isClutter(entry.name) && (entry.isFile() || entry.isDirectory()))
      .map((entry) => folder + entry.name + (entry.isDirectory() ? "/" : ""));
    const files: string[] = [];
    for (const path of paths.sort()) {
      if (!path.endsWith("/")) {
        if (path > after) files.push(path);
      } else if ((path > after || after.startsWith(path)) && isOpenToUs(join(root, path))) {
        yield files.splice(0);
        yield* pathsIn(path, device);
      }
    }
    yield files;
  }

  /** With a promise for each file, this would take twice as long. */
  const lookAt = (paths: string[]) =>
    new Promise<Map<string, Seen>>((resolve) => {
      const found = new Map<string, Seen>();
      let left = paths.length;
      if (left === 0) resolve(found);
      for (const path of paths) {
        lstatLater(`${root}/${path}`, (error, file) => {
          if (error) cannotRead(path, error);
          else found.set(path, { version: versionOf(file), age: Math.abs(Date.now() - file.ctimeMs) });
          if (--left === 0) resolve(found);
        });
      }
    });

  async function pageOf(paths: string[]): Promise<Page> {
    signal.throwIfAborted();
    const files = await lookAt(paths);
    const young = [...files].filter(([, { age }]) => age < SETTLING_MS);
    if (young.length > 0) await sleep(SETTLING_MS - Math.min(...young.map(([, { age }]) => age)));
    const later = await lookAt(young.map(([path]) => path));
    for (const [path, { version }] of young) {
      if (later.get(path)?.version === version) continue;
      spared.push(path);
      files.delete(path);
    }
    const entries = paths.flatMap((path) => {
      const file = files.get(path);
      return file ? { path, version: file.version } : [];
    });
    return { entries, cursor: paths.at(-1) ?? after, spared: spared.splice(0) };
  }

  let waiting: string[] = [];
  for await (const files of pathsIn("")) {
    waiting = waiting.concat(files);
    while (waiting.length > PAGE) yield await pageOf(waiting.splice(0, PAGE));
  }
  yield await pageOf(waiting);

  return { complete: true, since: [...mounts], problem: leftOut(unreadable) };
}
