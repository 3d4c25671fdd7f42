import type { Stats } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isClutter } from "../clutter.ts";
import type { Page, Walked } from "../source.ts";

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
    const listed = await readdir(join(root, folder), { withFileTypes: true }).catch((error: unknown) =>
      cannotRead(folder, error),
    );
    const device = (await lstat(join(root, folder)).catch(() => undefined))?.dev;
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

  const statOf = (path: string) => lstat(join(root, path)).catch((error: unknown) => cannotRead(path, error));

  async function entryFor(path: string) {
    const file = await statOf(path);
    if (!file) return [];
    const entry = { path, version: versionOf(file) };
    const young = SETTLING_MS - Math.abs(Date.now() - file.ctimeMs);
    if (young <= 0) return [entry];
    const later = await sleep(young).then(() => statOf(path));
    if (later && versionOf(later) === entry.version) return [entry];
    spared.push(path);
    return [];
  }

  async function pageOf(paths: string[]): Promise<Page> {
    signal.throwIfAborted();
    const entries = (await Promise.all(paths.map(entryFor))).flat();
    return { entries, cursor: paths.at(-1) ?? after, spared: spared.splice(0) };
  }

  let waiting: string[] = [];
  for await (const files of pathsIn("")) {
    waiting = waiting.concat(files);
    while (waiting.length > PAGE) yield await pageOf(waiting.splice(0, PAGE));
  }
  yield await pageOf(waiting);

  const others = unreadable.length > 1 ? ` and ${unreadable.length - 1} more` : "";
  return { complete: true, since: [...mounts], problem: unreadable[0] && `Could not read ${unreadable[0]}${others}.` };
}
