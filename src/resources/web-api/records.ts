// What the sources of records share: a record's bytes and version, and reading only those that the catalog lacks.
import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { ENTRY_TYPE } from "../../analyzers/content-types.ts";
import type { Entry as Contents } from "../../analyzers/entry.ts";
import { type Entry, type Known, type Source, Unreachable } from "../source.ts";
import type { Connection } from "../type.ts";
import { type Explain, explained } from "./failures.ts";

export type { Contents };

/** A record as its service lists it. */
export interface Listed {
  path: string;
  /** What the listing says of it that changes whenever it does. */
  stamp: unknown;
  /** Undefined when it has been deleted since it was listed. */
  load(): Promise<Contents | undefined> | Contents;
}

interface Service {
  explain: Explain;
  check: Connection["check"];
  walk: Source["walk"];
  /** Takes a record's path, or its link. */
  locate: (given: string, signal: AbortSignal) => Promise<Listed | undefined>;
}

const FIND_MINUTES = 5;
const MAX_CHARACTERS = 2_000_000;

export const hashOf = (value: unknown) => createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 20);

/** A record whose version is known is listed without being read. The rest are read in turn, to spare rate limits. */
export async function entriesOf(listed: Listed[], known?: Known): Promise<Entry[]> {
  const versions = listed.length > 0 ? await known?.(listed.map(({ path }) => path)) : undefined;
  const entries: Entry[] = [];
  for (const record of listed) {
    const entry = { path: record.path, version: hashOf(record.stamp), mime: ENTRY_TYPE };
    if (versions?.get(entry.path) === entry.version) {
      entries.push(entry);
      continue;
    }
    const contents = await record.load();
    if (!contents) continue;
    entries.push({ ...entry, title: contents.title ?? undefined, content: Buffer.from(JSON.stringify(contents)) });
  }
  return entries;
}

/** Joins a record's pieces of text, and asks for no more of them once it is too long. */
export async function gathered(pieces: AsyncIterable<string>, separator: string): Promise<string> {
  let text = "";
  for await (const piece of pieces) {
    text += text && piece ? separator + piece : piece;
    if (text.length > MAX_CHARACTERS) return `${text.slice(0, MAX_CHARACTERS)}\n\n[The rest is too long to keep.]`;
  }
  return text;
}

export function recordsFrom({ explain, check, walk, locate }: Service): Connection {
  async function find(path: string): Promise<Entry | undefined> {
    const signal = AbortSignal.timeout(FIND_MINUTES * 60_000);
    try {
      const listed = await locate(path.trim(), signal);
      return listed && (await entriesOf([listed]))[0];
    } catch (error) {
      throw signal.aborted ? new Unreachable(`The record took over ${FIND_MINUTES} minutes to read.`) : explain(error);
    }
  }

  return {
    check: (signal) => explained(explain, signal, check(signal)),
    source: {
      find,
      async *walk(from, signal) {
        // The catalog's failure is not the service's.
        const failures = new Set();
        const known: Known = async (paths) =>
          (await from.known?.(paths).catch((error: unknown) => {
            failures.add(error);
            throw error;
          })) ?? new Map();
        try {
          return yield* walk({ ...from, known }, signal);
        } catch (error) {
          signal.throwIfAborted();
          throw failures.has(error) ? error : explain(error);
        }
      },
      async read(path) {
        const content = (await find(path))?.content;
        if (!content) throw new Unreachable("The record is no longer there.");
        return Readable.from([content]);
      },
    },
  };
}
