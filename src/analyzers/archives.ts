import { createReadStream } from "node:fs";
import { posix } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { requireWithin } from "./limits.ts";
import { zipFile } from "./zip.ts";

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
    requireWithin("expanded bytes in an archive", (size += chunk.length));
    yield chunk;
  }
}

export async function* zipEntries(path: string): AsyncGenerator<Entry> {
  const { file, entries } = await zipFile(path);
  try {
    for await (const [name, entry] of entries()) {
      if (!name.endsWith("/") && !isMacDebris(name)) yield { name, size: entry.uncompressedSize };
    }
  } finally {
    file.close();
  }
}

export async function* tarEntries(bytes: AsyncIterable<Buffer>): AsyncGenerator<Entry> {
  const { default: tar } = await import("tar-stream");
  const extract = tar.extract();
  Readable.from(bytes)
    .on("error", (error) => extract.destroy(error))
    .pipe(extract as unknown as NodeJS.WritableStream);
  for await (const entry of extract) {
    const { name, size, type } = entry.header;
    entry.resume();
    if (type !== "directory" && !name.endsWith("/") && !isMacDebris(name)) yield { name, size };
  }
}

const isMacDebris = (name: string) => posix.basename(name).startsWith("._") || /(^|\/)PaxHeaders?[./]/.test(name);
