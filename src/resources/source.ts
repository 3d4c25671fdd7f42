// What a resource that holds things offers: a source can be listed and read, and a store can be written to as well.
import { createHash } from "node:crypto";
import type { Readable } from "node:stream";

/** It is probably still there, so this is worth trying again. The message says what is wrong and holds no secret. */
export class Unreachable extends Error {}

/** One file or record in a source. */
export interface Entry {
  /** Names it within the source, for good. */
  path: string;
  /** Changes whenever its bytes do. */
  version: string;
  /** When its path's extension does not say. */
  mime?: string;
  title?: string;
  /** A record's bytes. The catalog keeps them, since a source such as a news feed soon forgets them. */
  content?: Buffer;
}

/** A stretch of a walk, which is saved as one. */
export interface Page {
  entries: Entry[];
  /** Where a walk that is cut off after this page goes on. It is kept as JSON. */
  cursor: unknown;
  /** Paths that could not be listed this time, with everything whose path starts with them. Those are not gone. */
  spared?: string[];
}

/** How a walk ended. */
export interface Walked {
  /** It listed everything, so whatever it did not list is gone. */
  complete: boolean;
  /** What the next walk needs in order to ask only for changes. It is kept as JSON. */
  since?: unknown;
  /** Something that a person should know, such as a folder that could not be read. */
  problem?: string;
}

/** The versions that the catalog has at some paths. A record that is listed with that version needs no `content`. */
export type Known = (paths: string[]) => Promise<Map<string, string>>;

export interface Source {
  /** `cursor` is that of the last saved page, and `since` what the last whole walk returned. */
  walk(from: { cursor?: unknown; since?: unknown; known?: Known }, signal: AbortSignal): AsyncGenerator<Page, Walked>;
  /** What is at a path now, or undefined when the source answers and has nothing there. A copy that lacks `expected` is old. */
  find(path: string, expected?: string): Promise<Entry | undefined>;
  /** The bytes of an entry that has no `content`. */
  read(path: string, signal?: AbortSignal): Promise<Readable>;
  /** Where a program can read the file in place, which spares a download. */
  localPath?(path: string): string;
}

export interface Store extends Source {
  /**
   * Writes a local file to `path`, whole or not at all, and returns its version. Returns undefined when something is
   * in the way: a folder, or a file unless `replace` is set.
   */
  write(path: string, file: string, options: { replace: boolean }): Promise<string | undefined>;
  remove(path: string): Promise<void>;
}

/** The problem of a walk that had to leave these out. */
export function leftOut([first, ...others]: string[]): string | undefined {
  return first && `Could not read ${first}${others.length > 0 ? ` and ${others.length} more` : ""}.`;
}

/** A write's draft is named for its target, so that one that is tried again after a crash replaces the last one's. */
export const draftNameFor = (path: string) => `.xixo-${createHash("sha256").update(path).digest("hex").slice(0, 16)}`;
