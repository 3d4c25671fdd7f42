import { resourceType, writable } from "../type.ts";
import { bucketAt } from "./bucket.ts";
import { bucketSettings } from "./client.ts";

export const s3 = resourceType({
  type: "s3",
  summary: "A bucket at Amazon S3, or on a server that speaks its protocol, such as MinIO, Garage or Ceph.",
  settings: bucketSettings.extend({
    writable,
  }),

  connect(settings, { network }) {
    const bucket = bucketAt(settings, network);
    return { check: bucket.check, source: bucket, store: settings.writable ? bucket : undefined };
  },
});
