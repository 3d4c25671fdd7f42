import type { S3ServiceException } from "@aws-sdk/client-s3";
import { z } from "zod";
import type { Network } from "../../net/network.ts";
import { checkedAgents } from "../agents.ts";
import { failureAt } from "../remote.ts";
import { address, secret } from "../type.ts";

export const bucketSettings = z.strictObject({
  bucket: z
    .string()
    .regex(/^\w[\w.-]{1,254}$/, "give the bucket's name alone")
    .describe("The bucket's name."),
  prefix: z.string().max(512).default("").describe("The folder within the bucket, such as scans/2024."),
  region: z
    .string()
    .regex(/^[a-z0-9][a-z0-9-]{0,62}$/i, "give a region such as eu-west-1")
    .default("us-east-1")
    .describe("The bucket's region."),
  endpoint: address("The server's address, unless it is Amazon's.").optional(),
  path_style: z
    .boolean()
    .optional()
    .describe("Whether the bucket goes in the path. It does when there is an endpoint."),
  access_key_id: secret("The access key's id."),
  secret_access_key: secret("The access key's secret."),
});

export type BucketSettings = z.infer<typeof bucketSettings>;

export async function openClient(settings: BucketSettings, network: Network) {
  const { region, endpoint, path_style = endpoint !== undefined } = settings;
  // It warns that its later releases need Node 22. The one that is pinned does not.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const sdk = await import("@aws-sdk/client-s3");
  const client = new sdk.S3Client({
    ...{ region, endpoint, forcePathStyle: path_style, requestHandler: checkedAgents(network), maxAttempts: 3 },
    // Whatever is left out, the SDK looks for in the operator's AWS settings or asks the cloud's metadata address.
    credentials: { accessKeyId: settings.access_key_id, secretAccessKey: settings.secret_access_key },
    ...{ defaultsMode: "standard", ignoreConfiguredEndpointUrls: true },
    ...{ useFipsEndpoint: false, useDualstackEndpoint: false },
    // Many servers other than Amazon's refuse the checksums. The signature covers each body's SHA-256 anyway.
    ...{ requestChecksumCalculation: "WHEN_REQUIRED", responseChecksumValidation: "WHEN_REQUIRED" },
  });
  return { sdk, client };
}

export const statusOf = (error: unknown) => (error as Partial<S3ServiceException>).$metadata?.httpStatusCode;

export function failureOf({ endpoint }: BucketSettings, error: unknown) {
  const [status, { name }] = [statusOf(error), error as Error];
  const code = /^(?!Unknown)[A-Za-z]{1,40}$/.test(name) ? ` ${name}` : "";
  const hint = status === 301 ? ": the bucket is in another region" : "";
  return failureAt(endpoint ? new URL(endpoint).origin : "Amazon S3", error, status && `${status}${code}${hint}`);
}
