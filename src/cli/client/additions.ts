// The things that `xixo add` was given, each with the way to send it.
import { isUtf8 } from "node:buffer";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Api } from "./api.ts";
import { Failure } from "./exit.ts";
import { filesAt } from "./files.ts";
import { upload } from "./upload.ts";

export interface How {
  snapshot?: boolean;
  title?: string;
  under?: string;
}

/** What the service answered. */
export interface Accepted {
  feed_id?: number;
  analysis_id?: number;
  run_id?: number;
  path?: string;
  replaced?: boolean;
  duplicate?: true;
  twin?: string;
}

export interface Addition {
  source: string;
  size: number;
  send: (onBytes: (count: number) => void) => Promise<Accepted>;
}

export async function additionsFor(api: Api, sources: string[], how: How) {
  const additions: Addition[] = [];
  const skipped: { source: string; skipped: string }[] = [];
  const taken = new Map<string, string>();
  const add = (source: string, send: Addition["send"], size = 0) => additions.push({ source, send, size });
  const refuse = (source: string, why: string) => add(source, () => Promise.reject(new Failure("failed", why)));

  async function addFiles(named: string) {
    for await (const found of filesAt(named, how.under)) {
      const { source } = found;
      if ("skipped" in found) skipped.push(found);
      else if ("error" in found) refuse(source, found.error);
      else {
        // The service drops controls from a path, and reads a backslash as a slash.
        const path = found.path.replace(/\p{Cc}/gu, "").replaceAll("\\", "/");
        const holder = taken.get(path);
        if (holder === undefined) add(source, (onBytes) => upload(api, source, path, onBytes), found.size);
        else if (resolve(holder) !== resolve(source)) refuse(source, `It would replace ${holder} at ${path}.`);
        taken.set(path, holder ?? source);
      }
    }
  }

  for (const source of new Set(sources)) {
    if (source === "-") {
      const bytes = await buffer(process.stdin);
      const body = { body: String(bytes), title: how.title };
      if (isUtf8(bytes)) add("standard input", () => api((to) => to.POST("/notes", { body })));
      else refuse("standard input", "A note is UTF-8 text. Save this as a file, and add that.");
    } else if (/^https?:\/\//i.test(source)) {
      add(source, () => api((to) => to.POST(how.snapshot ? "/snapshots" : "/fetches", { body: { url: source } })));
    } else await addFiles(source);
  }
  return { additions, skipped };
}
