// A backup is a tar file inside gzip, which is there for its checksum: most of what it holds is compressed already.
import { createReadStream, createWriteStream } from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import tar from "tar-stream";
import { z } from "zod";

export const MANIFEST = "xixo.json";
export const DUMP = "database.dump";

export const manifest = z.object({
  migrations: z.array(z.string()),
  /** The major version of pg_dump. */
  postgres: z.int(),
  instance: z.string(),
  taken_at: z.string(),
  secret_key: z.string(),
  token: z.string().optional(),
});

export type Manifest = z.infer<typeof manifest>;

/** An open file keeps its bytes even if its path is given others meanwhile. It is closed once it is read. */
export interface Member {
  name: string;
  content: string | FileHandle;
}

const MEGABYTE = 1024 * 1024;

export async function writeArchive(file: string, members: AsyncIterable<Member>, signal: AbortSignal): Promise<void> {
  const pack = tar.pack();
  async function fill() {
    for await (const { name, content } of members) {
      const isText = typeof content === "string";
      const size = isText ? Buffer.byteLength(content) : (await content.stat()).size;
      const bytes = isText ? Readable.from([content]) : content.createReadStream({ highWaterMark: MEGABYTE });
      await pipeline(bytes, pack.entry({ name, size, mode: 0o600 }));
    }
    pack.finalize();
  }
  const gzip = createGzip({ level: 0, chunkSize: MEGABYTE });
  await Promise.all([fill(), pipeline(pack, gzip, createWriteStream(file, { flush: true }), { signal })]);
}

/** Calls `take` with each member in turn, which must read it to its end. Damage may show only after the last. */
export async function readArchive(
  file: string,
  take: (name: string, bytes: Readable) => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  const extract = tar.extract();
  async function empty() {
    for await (const entry of extract) await take(entry.header.name, Readable.from(entry));
  }
  const bytes = createReadStream(file, { highWaterMark: MEGABYTE });
  // When `take` throws, the pipeline fails too, with a reason that says less.
  const [reading, taking] = await Promise.allSettled([
    pipeline(bytes, createGunzip({ chunkSize: MEGABYTE }), extract, { signal }),
    empty(),
  ]);
  for (const outcome of [taking, reading]) if (outcome.status === "rejected") throw outcome.reason;
}
