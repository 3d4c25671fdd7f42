import { createHash, randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { flush } from "../resources/filesystem/writing.ts";

export interface StagedBytes {
  staged: string;
  digest: string;
  size: number;
}

export type Staging = Awaited<ReturnType<typeof openStaging>>;

/** The folder that holds accepted bytes until they are placed. */
export async function openStaging(folder: string) {
  await mkdir(folder, { recursive: true });
  const pathOf = (staged: string) => join(folder, staged);
  const remove = (staged: string) => rm(pathOf(staged), { force: true });

  return {
    pathOf,
    remove,

    /** Streams bytes to the disk, hashing them on the way. They are flushed when it returns. */
    async receive(source: Readable): Promise<StagedBytes> {
      const staged = randomUUID();
      const hash = createHash("sha256");
      let size = 0;
      async function* measured(chunks: AsyncIterable<Buffer>) {
        for await (const chunk of chunks) {
          hash.update(chunk);
          size += chunk.length;
          yield chunk;
        }
      }
      try {
        await pipeline(source, measured, createWriteStream(pathOf(staged), { flush: true }));
        await flush(folder);
      } catch (error) {
        await remove(staged);
        throw error;
      }
      return { staged, digest: hash.digest("hex"), size };
    },

    async untouchedSince(time: number): Promise<string[]> {
      const names = [];
      for (const name of await readdir(folder)) {
        const file = await stat(pathOf(name)).catch(() => undefined);
        if (file && file.mtimeMs < time) names.push(name);
      }
      return names;
    },
  };
}
