import { createHash, randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { folderAt } from "../resources/filesystem/folder.ts";
import { flush } from "../resources/filesystem/writing.ts";
import type { Bucket } from "../resources/s3/bucket.ts";
import { Unreachable } from "../resources/source.ts";
import type { Place } from "./originals.ts";

export interface StagedBytes {
  staged: string;
  digest: string;
  size: number;
}

export type Staging = ReturnType<typeof createStaging>;

interface Needs {
  folder: string;
  bucket?: Bucket;
  isBackingUp: () => Promise<boolean>;
}

/** S3 dates an object from when its upload began, and by its own clock, so one that has just arrived may look old. */
const BUCKET_GRACE_MS = 24 * 60 * 60 * 1000;

/** Holds accepted bytes until they are placed: in a folder, or in a bucket that they reach by way of that folder. */
export function createStaging({ folder, bucket, isBackingUp }: Needs) {
  const disk = folderAt({ key: "staging", root: folder, own: true, dataDir: folder });
  const removeFile = (staged: string) => rm(disk.localPath(staged), { force: true });

  async function moveToBucket(target: Bucket, staged: string) {
    const version = await target.write(staged, disk.localPath(staged), { replace: true });
    if (!version) throw new Unreachable("The staging bucket did not keep the file.");
    await removeFile(staged);
  }

  return {
    placeOf: (staged: string): Place => ({ id: "staging", key: "staging", source: bucket ?? disk, path: staged }),

    /** Makes the folder. It is not made before it is known to be the right one. */
    open: disk.check,

    /** For when the service has just been given a bucket. */
    async moveAllToBucket(): Promise<void> {
      if (bucket) for (const staged of await readdir(folder).catch(() => [])) await moveToBucket(bucket, staged);
    },

    /** What a backup may need, or a bucket does not delete now, is left for the sweep. */
    async remove(staged: string): Promise<void> {
      if (await isBackingUp().catch(() => true)) return;
      await Promise.all([removeFile(staged), bucket?.remove(staged).catch(() => undefined)]);
    },

    /** Streams bytes in, hashing them on the way. They are flushed, or in the bucket, when it returns. */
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
        await pipeline(source, measured, createWriteStream(disk.localPath(staged), { flush: !bucket }));
        await (bucket ? moveToBucket(bucket, staged) : flush(folder));
      } catch (error) {
        await removeFile(staged);
        throw error;
      }
      return { staged, digest: hash.digest("hex"), size };
    },

    async untouchedSince(time: number): Promise<string[]> {
      const before = bucket ? time - BUCKET_GRACE_MS : time;
      const names = [];
      for (const name of await readdir(folder)) {
        const file = await stat(disk.localPath(name)).catch(() => undefined);
        if (file && file.mtimeMs < before) names.push(name);
      }
      for await (const page of bucket?.objects() ?? []) {
        names.push(...page.filter(({ modified }) => modified && modified.getTime() < before).map(({ path }) => path));
      }
      return names;
    },
  };
}
