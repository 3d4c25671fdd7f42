import { createReadStream, createWriteStream } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Analyzer, Child, Input } from "./analyzer.ts";
import { gunzipped, isTar, tarEntries, zipEntries } from "./archives.ts";
import { extensionFor, typeToReadAs, UNKNOWN_TYPE } from "./content-types.ts";
import { asText, decode, headOf, looksPrintable } from "./decoding.ts";
import { LISTED_ENTRIES, MB } from "./limits.ts";
import { metadata } from "./metadata.ts";
import { sniff } from "./signatures.ts";
import { readText } from "./text.ts";
import { isZip } from "./zip.ts";

const isGzip = (mime: string) => mime === "application/gzip";

async function format({ path, size }: Input) {
  const head = await headOf(path);
  return { size, format: (await sniff(path, head)) ?? (looksPrintable(head) ? "text" : "unknown") };
}

/** A gzip's content is listed if it is a tar, read here if it is text, and otherwise analyzed as a child. */
async function gzipContent(path: string): Promise<"tar" | "text" | "file"> {
  for await (const head of gunzipped(path)) {
    if (isTar(head)) return "tar";
    return looksPrintable(head) && !/^(%PDF-|\{\\rtf)/.test(head.toString("latin1", 0, 5)) ? "text" : "file";
  }
  return "text";
}

async function children({ path, scratch }: Input): Promise<Child[]> {
  if ((await gzipContent(path)) !== "file") return [];
  const file = join(scratch, "content");
  await pipeline(gunzipped(path, "expanded bytes in a document"), createWriteStream(file));
  return [{ name: `content.${extensionFor(await typeToReadAs(file, UNKNOWN_TYPE))}`, file }];
}

async function text(input: Input) {
  const { path, mime } = input;
  if (isGzip(mime)) {
    return asText((await gzipContent(path)) === "text" ? decode(await buffer(gunzipped(path, "bytes of text"))) : "");
  }
  // A tar of text files looks printable, headers and all.
  return mime !== "application/x-tar" && looksPrintable(await headOf(path)) ? readText(input) : asText("");
}

async function entriesOf({ path, mime }: Input) {
  // Many formats are zips under a name of their own, such as .jar, .pages and .cbz.
  if (isZip(await headOf(path)) || mime === "application/zip") return zipEntries(path);
  if (mime === "application/x-tar") return tarEntries(createReadStream(path));
  return isGzip(mime) && (await gzipContent(path)) === "tar" ? tarEntries(gunzipped(path)) : undefined;
}

export type Listing = Awaited<ReturnType<typeof listing>>;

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
    { name: "children", quickBelow: MB, only: isGzip, read: children },
    metadata,
    { name: "format", quickBelow: Infinity, read: format },
    { name: "text", quickBelow: MB, read: text },
    { name: "listing", quickBelow: MB, read: listing },
  ],
};
