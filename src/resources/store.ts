import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";

/** A resource that holds files. */
export interface Store {
  /** Where a program can read the file. */
  localPath(path: string): string;
  /** A value that changes whenever the file does, or undefined when there is no such file. */
  version(path: string): Promise<string | undefined>;
  /**
   * Writes a local file to `path`, whole or not at all, and returns its version. Returns undefined when something is
   * in the way: a folder, or a file unless `replace` is set.
   */
  write(path: string, source: string, options: { replace: boolean }): Promise<string | undefined>;
  remove(path: string): Promise<void>;
}

/** The bytes are probably still there, so this is worth trying again. The message holds no path and no secret. */
export class Unreachable extends Error {}

export async function digestOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest("hex");
}

/** What a store holds at a path. The bytes are read only if they have changed since `known`. */
export async function inspect(store: Store, path: string, known?: { version: string; digest: string | null }) {
  const version = await store.version(path);
  if (version === undefined) return undefined;
  return { version, digest: (version === known?.version && known.digest) || (await digestOf(store.localPath(path))) };
}
