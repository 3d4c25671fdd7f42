import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { Analyzer, Input } from "./analyzer.ts";
import { gunzipped, isTar, tarEntries, zipEntries } from "./archives.ts";
import { sniff } from "./content-types.ts";
import { asText, decode, headOf, looksPrintable } from "./decoding.ts";
import { LISTED_ENTRIES, MB, requireWithin } from "./limits.ts";
import { metadata } from "./metadata.ts";
import { readText } from "./text.ts";

const ARCHIVES = ["application/zip", "application/x-tar", "application/gzip"];

async function format({ path, size }: Input) {
  const head = await headOf(path);
  return { size, format: (await sniff(head)) ?? (looksPrintable(head) ? "text" : "unknown") };
}

async function gzipHead(path: string): Promise<Buffer> {
  for await (const chunk of gunzipped(path)) return chunk;
  return Buffer.alloc(0);
}

async function* withinTextLimit(chunks: AsyncIterable<Buffer>) {
  let size = 0;
  for await (const chunk of chunks) {
    requireWithin("bytes of text", (size += chunk.length));
    yield chunk;
  }
}

async function text(input: Input) {
  if (input.mime !== "application/gzip") return looksPrintable(await headOf(input.path)) ? readText(input) : asText("");
  const head = await gzipHead(input.path);
  if (isTar(head) || !looksPrintable(head)) return asText("");
  return asText(decode(await buffer(withinTextLimit(gunzipped(input.path)))));
}

async function entriesOf({ path, mime }: Input) {
  if (mime === "application/zip") return zipEntries(path);
  if (mime === "application/x-tar") return tarEntries(createReadStream(path));
  return isTar(await gzipHead(path)) ? tarEntries(gunzipped(path)) : undefined;
}

async function listing(input: Input) {
  const all = await entriesOf(input);
  if (!all) return null;
  const entries = [];
  let count = 0;
  for await (const entry of all) if (++count <= LISTED_ENTRIES) entries.push(entry);
  return { count, entries };
}

export const fallback: Analyzer = {
  name: "Fallback",
  claims: () => true,
  steps: [
    metadata,
    { name: "format", quickBelow: Infinity, read: format },
    { name: "text", quickBelow: MB, read: text },
    { name: "listing", quickBelow: MB, only: (mime) => ARCHIVES.includes(mime), read: listing },
  ],
};
