import { isWorthListing, limited } from "../remote.ts";
import { type Entry, leftOut, type Page, type Walked } from "../source.ts";
import { type Share, versionOf } from "./share.ts";

const PAGE = 500;
const UNREADABLE = [403, 404, 423];

/** Lists files in the order of their paths, a folder at a time: most servers refuse to list a whole tree at once. */
export async function* walk(share: Share, after = "", signal: AbortSignal): AsyncGenerator<Page, Walked> {
  const unreadable: string[] = [];
  const spared: string[] = [];

  async function* filesIn(folder: string): AsyncGenerator<Entry> {
    const listed = await share.ask(
      (dav) => dav.getDirectoryContents(`/${folder}`, { signal: limited(signal) }),
      folder ? UNREADABLE : [],
    );
    if (!listed) for (const list of [unreadable, spared]) list.push(folder);
    const inside = (listed ?? [])
      .map((one) => ({ path: folder + one.basename + (one.type === "file" ? "" : "/"), version: versionOf(one) }))
      .filter(({ path }) => isWorthListing(path))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
    for (const entry of inside) {
      if (!entry.path.endsWith("/")) {
        if (entry.path > after) yield entry;
      } else if (entry.path > after || after.startsWith(entry.path)) {
        yield* filesIn(entry.path);
      }
    }
  }

  const entries: Entry[] = [];
  const page = () => ({ cursor: entries.at(-1)?.path ?? after, entries: entries.splice(0), spared: spared.splice(0) });
  for await (const entry of filesIn("")) {
    if (entries.length === PAGE) yield page();
    entries.push(entry);
  }
  yield page();
  return { complete: true, problem: leftOut(unreadable) };
}
