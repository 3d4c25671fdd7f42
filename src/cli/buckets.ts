import { z } from "zod";
import { CannotStart } from "../embedded/processes.ts";
import { bucketSettings, type BucketSettings } from "../resources/s3/client.ts";

const service = z.discriminatedUnion("service", [
  z.object({ service: z.literal("disk") }),
  z.object({ ...bucketSettings.shape, service: z.literal("s3"), path_style: z.stringbool().optional() }),
]);

/** The buckets of xixo's own stores and of staged files, where they are not on the disk. */
export function bucketsIn(env: NodeJS.ProcessEnv) {
  const stores = bucketIn(env, "XIXO_STORES");
  const followsStores = !env.XIXO_STAGING_SERVICE && !env.XIXO_STAGING_BUCKET;
  return { stores, staging: followsStores ? stores : bucketIn(env, "XIXO_STAGING") };
}

function bucketIn(env: NodeJS.ProcessEnv, family: string): BucketSettings | undefined {
  const variableFor = (setting: PropertyKey | undefined) => `${family}_${String(setting).toUpperCase()}`;
  const given = Object.fromEntries(Object.keys(bucketSettings.shape).map((name) => [name, env[variableFor(name)]]));
  const usual = given.bucket ? "s3" : "disk";
  const parsed = service.safeParse({ ...given, service: env[variableFor("service")]?.toLowerCase() ?? usual });
  if (parsed.success) return parsed.data.service === "s3" ? parsed.data : undefined;
  throw new CannotStart(
    parsed.error.issues.map(({ path, message }) => `${variableFor(path[0])}: ${message}`).join("\n"),
  );
}
