// The files that the arguments of `xixo add` stand for, and the path that each gets in the catalog.
import { readdir, realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, relative, resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import { isClutter } from "../../resources/clutter.ts";
import { dataFolder } from "./address.ts";

type Found = { source: string } & ({ path: string; size: number } | { error: string } | { skipped: string });

export function fileProblem(error: unknown): string {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return `It cannot be read: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`;
}

/**
 * An upload replaces whatever has its path. A file's path from the home folder, or else from the root, is the same
 * wherever the command is run, and is not the path of another folder's scan.pdf.
 */
function ownPath(source: string): string {
  const fromHome = relative(homedir(), source);
  return /^\.\.(\/|$)/.test(fromHome) ? resolve(source).slice(1) : fromHome;
}

/** A link is followed only when it is named, so none can lead in a circle or out of the folder. */
export async function* filesAt(named: string, under?: string): AsyncGenerator<Found> {
  const own = await realpath(dataFolder()).catch(() => undefined);

  async function* visit(source: string, path: string): AsyncGenerator<Found> {
    try {
      const found = await stat(source);
      if (found.isFile()) yield { source, path, size: found.size };
      else if (!found.isDirectory()) yield { source, error: "It is neither a file nor a folder." };
      else if ((await realpath(source)) === own) yield { source, skipped: "xixo's own data" };
      else yield* enter(source, path);
    } catch (error) {
      yield { source, error: fileProblem(error) };
    }
  }

  async function* enter(folder: string, path: string): AsyncGenerator<Found> {
    const entries = await readdir(folder, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const source = join(folder, entry.name);
      if (isClutter(entry.name)) yield { source, skipped: "hidden or temporary" };
      else if (entry.isFile() || entry.isDirectory()) yield* visit(source, join(path, entry.name));
      else yield { source, skipped: "a link or a special file" };
    }
  }
  yield* visit(named, under === undefined ? ownPath(named) : join(under, basename(resolve(named))));
}
