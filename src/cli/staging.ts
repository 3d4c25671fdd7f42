import { posix } from "node:path";
import { z } from "zod";
import { CannotStart } from "../embedded/processes.ts";
import { createNetwork } from "../net/network.ts";
import { bucketAt } from "../resources/s3/bucket.ts";
import { bucketSettings, type BucketSettings } from "../resources/s3/client.ts";

const variableFor = (setting: PropertyKey | undefined) => `XIXO_STAGING_${String(setting).toUpperCase()}`;

const staging = z.discriminatedUnion("service", [
  z.object({ service: z.literal("disk") }),
  z.object({ ...bucketSettings.shape, service: z.literal("s3"), path_style: z.stringbool().optional() }),
]);

/** The bucket that the XIXO_STAGING variables describe, unless staged bytes are kept on the disk. */
export function stagingBucketIn(env: NodeJS.ProcessEnv): BucketSettings | undefined {
  const given = Object.fromEntries(Object.keys(bucketSettings.shape).map((name) => [name, env[variableFor(name)]]));
  const parsed = staging.safeParse({ ...given, service: env.XIXO_STAGING_SERVICE?.toLowerCase() ?? "disk" });
  if (parsed.success) return parsed.data.service === "s3" ? parsed.data : undefined;
  throw new CannotStart(
    parsed.error.issues.map(({ path, message }) => `${variableFor(path[0])}: ${message}`).join("\n"),
  );
}

/** Each database has a prefix of its own, since its sweep deletes whatever it does not know there. */
export const stagingBucketFor = (settings: BucketSettings, instance: string) =>
  bucketAt({ ...settings, prefix: posix.join(settings.prefix, instance) }, createNetwork({ allowPrivate: true }));
