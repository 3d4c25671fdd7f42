// Gives programs a local file for bytes that lie anywhere: in a folder, behind a network, or in the catalog.
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Tx } from "../catalog/database.ts";
import { contentOf, type Reference } from "../catalog/references.ts";
import { getResource } from "../catalog/resources.ts";
import { codeOf } from "../net/network.ts";
import type { Resources } from "../resources/index.ts";
import { type Source, Unreachable } from "../resources/source.ts";

/** A path in a source. `key` names the source in messages, and `id` tells it from every other. */
export interface Place {
  id: number | string;
  key: string;
  source: Pick<Source, "find" | "read" | "localPath">;
  path: string;
}

/** Its size is known only when its bytes were read. */
export interface Inspected {
  version: string;
  digest: string;
  size?: number;
}

export type Originals = ReturnType<typeof createOriginals>;

/** A download outlives its use by this long, so that the steps of an analysis fetch their file once. */
const KEPT_MS = 30_000;

export async function digestOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest("hex");
}

export function createOriginals({ resources, scratch }: { resources: Resources; scratch: string }) {
  const downloads = new Map<string, { file: Promise<string>; users: number; expiry?: NodeJS.Timeout }>();
  const discard = (file: string) => rm(join(file, ".."), { recursive: true, force: true });

  async function download({ key, source, path }: Place): Promise<string> {
    const file = join(await mkdtemp(join(scratch, "download-")), "file");
    try {
      await pipeline(await source.read(path), createWriteStream(file));
      return file;
    } catch (error) {
      await discard(file);
      if (error instanceof Unreachable) throw error;
      throw new Unreachable(`The download from "${key}" broke off (${codeOf(error) ?? "no reason given"}).`);
    }
  }

  /** Calls `work` with a local file that holds the bytes at a place. */
  async function use<T>(place: Place, version: string, work: (file: string) => Promise<T>): Promise<T> {
    if (place.source.localPath) return work(place.source.localPath(place.path));
    const name = JSON.stringify([place.id, place.path, version]);
    const copy = downloads.get(name) ?? { file: download(place), users: 0 };
    downloads.set(name, copy);
    const file = await copy.file.catch((error: unknown) => {
      downloads.delete(name);
      throw error;
    });
    copy.users++;
    clearTimeout(copy.expiry);
    try {
      return await work(file);
    } finally {
      if (--copy.users === 0)
        copy.expiry = setTimeout(() => downloads.delete(name) && void discard(file), KEPT_MS).unref();
    }
  }

  /** What is at a place now. Its bytes are read only if they have changed since `known`. */
  async function inspect(place: Place, known?: Pick<Reference, "version" | "digest">): Promise<Inspected | undefined> {
    const { version } = (await place.source.find(place.path, known?.version)) ?? {};
    if (version === undefined) return undefined;
    if (version === known?.version && known.digest) return { version, digest: known.digest };
    return use(place, version, async (file) => {
      try {
        return { version, digest: await digestOf(file), size: (await stat(file)).size };
      } catch (error) {
        throw new Unreachable(`The file in "${place.key}" cannot be read (${codeOf(error) ?? "no reason given"}).`);
      }
    });
  }

  async function placeOf(tx: Tx, { id, resource_id, path, version, kept }: Reference): Promise<Place> {
    const resource = await getResource(tx, resource_id);
    const content = kept ? await contentOf(tx, id) : undefined;
    const source: Place["source"] = content
      ? { find: () => Promise.resolve({ path, version }), read: () => Promise.resolve(Readable.from([content])) }
      : resources.source(resource);
    return { id: resource_id, key: resource.key, source, path };
  }

  return { use, inspect, placeOf };
}
