import { createReadStream } from "node:fs";
import { posix } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { requireWithin } from "./limits.ts";

export interface Entry {
  name: string;
  size: number;
}

export const isTar = (head: Buffer) => head.toString("latin1", 257, 262) === "ustar";

/** The content of a gzip file. */
export async function* gunzipped(path: string): AsyncGenerator<Buffer> {
  let size = 0;
  // A failure anywhere in the pipeline also destroys its last stream, which is where this hears of it.
  for await (const chunk of pipeline(
    createReadStream(path),
    createGunzip(),
    () => undefined,
  ) as AsyncIterable<Buffer>) {
    requireWithin("expanded bytes", (size += chunk.length));
    yield chunk;
  }
}

export async function* zipEntries(path: string): AsyncGenerator<Entry> {
  const { default: yauzl } = await import("yauzl");
  // Names are only listed, so they are decoded here without the check that they would be safe to unpack.
  const zip = await yauzl.openPromise(path, { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    const name = yauzl.getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, false);
    if (!name.endsWith("/") && !isMacDebris(name)) yield { name, size: entry.uncompressedSize };
  }
}

export async function* tarEntries(bytes: AsyncIterable<Buffer>): AsyncGenerator<Entry> {
  const { default: tar } = await import("tar-stream");
  const extract = tar.extract();
  Readable.from(bytes)
    .on("error", (error) => extract.destroy(error))
    .pipe(extract as unknown as NodeJS.WritableStream);
  for await (const entry of extract) {
    const { name, size = 0, type } = entry.header;
    entry.resume();
    if (type !== "directory" && !isMacDebris(name)) yield { name, size };
  }
}

const isMacDebris = (name: string) => posix.basename(name).startsWith("._") || /(^|\/)PaxHeaders?[./]/.test(name);
