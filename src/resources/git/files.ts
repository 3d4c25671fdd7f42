import { git } from "../../programs/git.ts";
import { limited, staysInside } from "../remote.ts";
import { type Entry, type Source, Unreachable } from "../source.ts";
import { type Clone, TIP } from "./clone.ts";

const PAGE = 1000;
const LISTING_MS = 6 * 60 * 60_000;
/** Links and submodules have other modes. */
const FILE = /^100\d{3} blob (\w+)\t(.+)$/s;

export function filesOf({ folder, update, isFresh }: Clone): Source {
  async function* listed(args: string[], signal: AbortSignal): AsyncGenerator<Entry> {
    const output = git(folder, ["ls-tree", "-z", ...args], signal, [], false).readable();
    let rest = "";
    try {
      for await (const chunk of output.setEncoding("utf8")) {
        const records = (rest + (chunk as string)).split("\0");
        rest = records.pop() ?? "";
        for (const record of records) {
          const [, version, path = ""] = FILE.exec(record) ?? [];
          // A name that is not UTF-8 is read with a replacement character, and could not be found by it.
          if (version && staysInside(path) && !path.includes("\ufffd")) yield { path, version };
        }
      }
    } catch {
      throw new Unreachable("The copy of the repository could not be listed.");
    }
  }

  async function inClone(path: string): Promise<Entry | undefined> {
    let found;
    for await (const entry of listed([TIP, "--", path], limited())) if (entry.path === path) found = entry;
    return found;
  }

  async function find(path: string, expected?: string, signal?: AbortSignal) {
    if (!staysInside(path)) return undefined;
    const known = isFresh() ? await inClone(path).catch(() => undefined) : undefined;
    // Another worker, with a clone of its own, may have synced a newer commit.
    if (known && known.version === (expected ?? known.version)) return known;
    return update(signal).then(() => inClone(path));
  }

  return {
    find,

    // Git lists a tree in the order of its paths' bytes, so a walk can go on from a path even in a newer commit.
    async *walk({ cursor = "" }, signal) {
      const after = Buffer.from(cursor as string);
      const entries: Entry[] = [];
      const page = () => ({ cursor: entries.at(-1)?.path ?? cursor, entries: entries.splice(0) });
      for await (const entry of listed(["-r", await update(signal)], limited(signal, LISTING_MS))) {
        if (entries.length === PAGE) yield page();
        if (Buffer.from(entry.path).compare(after) > 0) entries.push(entry);
      }
      yield page();
      return { complete: true };
    },

    async read(path, signal) {
      const entry = await find(path, undefined, signal);
      if (!entry) throw new Unreachable("The file is no longer on the branch.");
      return git(folder, ["cat-file", "blob", entry.version], limited(signal), [], false).readable();
    },
  };
}
