import { createReadStream } from "node:fs";
import { posix } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { requireWithin } from "./limits.ts";
import { zipFile } from "./zip.ts";

interface Entry {
  name: string;
  size: number;
}

export const isTar = (head: Buffer) => head.toString("latin1", 257, 262) === "ustar";

const isListed = (name: string) =>
  !name.endsWith("/") && !posix.basename(name).startsWith("._") && !/(^|\/)PaxHeaders?[./]/.test(name);

/** Passes chunks or entries on, and puts a library's complaint about them in plain words. */
async function* whole<T>(kind: string, items: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    if ((error as Error).message.startsWith("The file ")) throw error;
    throw new Error(`The file is damaged or cut short: it is not a whole ${kind}.`, { cause: error });
  }
}

/** The content of a gzip file. */
export async function* gunzipped(
  path: string,
  limit: Parameters<typeof requireWithin>[0] = "expanded bytes in an archive",
): AsyncGenerator<Buffer> {
  // A failure anywhere in the pipeline also destroys its last stream, which is where this hears of it.
  const chunks: AsyncIterable<Buffer> = pipeline(createReadStream(path), createGunzip(), () => undefined);
  let size = 0;
  for await (const chunk of whole("gzip", chunks)) {
    requireWithin(limit, (size += chunk.length));
    yield chunk;
  }
}

export async function* zipEntries(path: string): AsyncGenerator<Entry> {
  const { file, entries } = await zipFile(path);
  try {
    for await (const [name, { uncompressedSize: size }] of whole("zip", entries())) {
      // macOS splits the accents off a name's letters.
      if (isListed(name)) yield { name: name.normalize(), size };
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
  for await (const entry of whole("tar", extract)) {
    const { name, size, type } = entry.header;
    entry.resume();
    if (type !== "directory" && isListed(name)) yield { name: name.normalize(), size };
  }
}
