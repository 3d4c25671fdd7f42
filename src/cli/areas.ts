// xixo keeps files in two areas, its own stores and staging. Each is in the data folder or in a bucket, laid out alike.
import { join, posix } from "node:path";
import type { AreaName } from "../catalog/instance.ts";
import { createNetwork } from "../net/network.ts";
import { folderAt } from "../resources/filesystem/folder.ts";
import { writerFor } from "../resources/filesystem/writing.ts";
import { bucketAt } from "../resources/s3/bucket.ts";
import type { BucketSettings } from "../resources/s3/client.ts";
import type { Store } from "../resources/source.ts";
import type { Settings } from "./settings.ts";

export type Area = ReturnType<typeof areaAt>;
export type Areas = Record<AreaName, Area>;

export const stagingFolderOf = (instance: string) => `staging/${instance}`;

export const areasOf = ({ buckets }: Settings, dataDir: string): Areas => ({
  stores: areaAt("stores", dataDir, buckets.stores),
  staging: areaAt("staging", dataDir, buckets.staging),
});

export function areaAt(name: AreaName, dataDir: string, bucket?: BucketSettings) {
  const network = createNetwork({ allowPrivate: true });
  const inBucket = bucket && ((root: string) => bucketAt({ ...bucket, prefix: below(bucket.prefix, root) }, network));
  function onDisk(root: string) {
    const folder = folderAt({ key: name, root: join(dataDir, root), own: true, dataDir });
    return { ...folder, ...writerFor(folder) };
  }
  const at: (root: string) => Store & { check(): Promise<undefined> } = inBucket ?? onDisk;

  return {
    ...{ name, at, inBucket },
    /** The data folder, or the bucket from its prefix on. */
    top: at(""),
    service: bucket ? "s3" : "disk",
    where: bucket ? `the bucket ${below(bucket.bucket, bucket.prefix)}` : `the folder ${dataDir}`,
  };
}

const below = (...names: string[]) => posix.join("/", ...names).slice(1);
