import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import type { Network } from "../../net/network.ts";
import { isWorthListing, limited, staysInside } from "../remote.ts";
import { type Store, Unreachable } from "../source.ts";
import { type BucketSettings, failureOf, openClient, statusOf } from "./client.ts";

export type Bucket = ReturnType<typeof bucketAt>;

/** An object in one of these has to be restored before it can be read. */
const FROZEN = ["GLACIER", "DEEP_ARCHIVE"];
/** The last two are MinIO's, which cannot hold both a file and a folder under one name. */
const IN_THE_WAY = ["PreconditionFailed", "KeyTooLongError", "XMinioParentIsObject", "XMinioObjectExistsAsDirectory"];

/** Some servers quote an ETag in a header and not in a listing. A header gives the time only to the second. */
const versionOf = (etag: string | undefined, size = 0, modified = new Date(0)) =>
  etag?.replace(/^W\/|"/g, "") || `${size}:${Math.floor(modified.getTime() / 1000)}`;

export function bucketAt(settings: BucketSettings, network: Network) {
  const Prefix = settings.prefix.replace(/^\/+/, "").replace(/(?<=[^/])$/, "/");
  const at = (path: string) => ({ Bucket: settings.bucket, Key: Prefix + path });
  let opened: ReturnType<typeof openClient> | undefined;

  async function ask<T>(request: (s3: Awaited<ReturnType<typeof openClient>>) => Promise<T>): Promise<T> {
    return request(await (opened ??= openClient(settings, network))).catch((error: unknown) => {
      throw failureOf(settings, error);
    });
  }

  const list = (page: { MaxKeys?: number; StartAfter?: string; ContinuationToken?: string }, signal?: AbortSignal) =>
    ask(({ sdk, client }) => {
      const listing = new sdk.ListObjectsV2Command({ Bucket: settings.bucket, Prefix, ...page });
      return client.send(listing, { abortSignal: limited(signal) });
    });

  const check = (signal?: AbortSignal) => list({ MaxKeys: 1 }, signal).then(() => undefined);

  /** The objects after a path, as the server pages them. Unlike a continuation token, a path does not expire. */
  async function* objects(after?: string, signal?: AbortSignal) {
    let page = await list({ StartAfter: after && Prefix + after }, signal);
    for (;;) {
      const { Contents = [], IsTruncated, NextContinuationToken: ContinuationToken } = page;
      yield Contents.map(({ Key = "", ETag, Size, LastModified, StorageClass = "" }) => ({
        ...{ path: Key.slice(Prefix.length), version: versionOf(ETag, Size, LastModified) },
        ...{ modified: LastModified, frozen: FROZEN.includes(StorageClass) },
      }));
      if (!IsTruncated) return;
      if (!ContinuationToken) throw new Unreachable("The server cut the bucket's listing short.");
      page = await list({ ContinuationToken }, signal);
    }
  }

  const versionAt = (path: string) =>
    ask(({ sdk, client }) =>
      client.send(new sdk.HeadObjectCommand(at(path)), { abortSignal: limited() }).then(
        ({ ETag, ContentLength, LastModified }) => versionOf(ETag, ContentLength, LastModified),
        (error: unknown) => (statusOf(error) === 404 ? undefined : Promise.reject(error as Error)),
      ),
    );

  /** Sends a file, in parts if it is over 5 MB, and says whether it was taken. */
  const upload = (path: string, file: string, IfNoneMatch?: "*"): Promise<boolean> =>
    ask(async ({ client }) => {
      const { Upload } = await import("@aws-sdk/lib-storage");
      const Body = createReadStream(file);
      try {
        await new Upload({ client, params: { ...at(path), Body, IfNoneMatch } }).done();
        return true;
      } catch (error) {
        if (IN_THE_WAY.includes((error as Error).name)) return false;
        if (IfNoneMatch && statusOf(error) === 501) return await upload(path, file);
        throw error;
      } finally {
        Body.destroy();
      }
    });

  const store = {
    async *walk({ cursor }, signal) {
      let after = cursor as string | undefined;
      let frozen = 0;
      for await (const page of objects(after, signal)) {
        const files = page.filter(({ path }) => !path.endsWith("/") && isWorthListing(path));
        const entries = files.filter((file) => !file.frozen).map(({ path, version }) => ({ path, version }));
        const spared = files.filter((file) => file.frozen).map(({ path }) => path);
        frozen += spared.length;
        after = page.at(-1)?.path ?? after;
        yield { entries, spared, cursor: after };
      }
      return {
        complete: true,
        problem: frozen > 0 ? `Objects in archive storage were left out: ${frozen}.` : undefined,
      };
    },
    async find(path) {
      const version = staysInside(path) ? await versionAt(path) : undefined;
      // The answer to HEAD has no body, so a missing bucket looks just like a missing object.
      return version ? { path, version } : check();
    },
    read: (path, abortSignal) =>
      ask(async ({ sdk, client }) => {
        const { Body } = await client.send(new sdk.GetObjectCommand(at(path)), { abortSignal });
        return Body as Readable;
      }),
    async write(path, file, { replace }) {
      // Looking first spares the transfer, and is the only guard on a server that ignores the condition.
      if (!staysInside(path) || (!replace && (await versionAt(path)))) return undefined;
      return (await upload(path, file, replace ? undefined : "*")) ? versionAt(path) : undefined;
    },
    async remove(path) {
      await ask(({ sdk, client }) => client.send(new sdk.DeleteObjectCommand(at(path)), { abortSignal: limited() }));
    },
  } satisfies Store;

  return { ...store, check, objects };
}
