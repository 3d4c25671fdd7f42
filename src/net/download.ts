import { isUtf8 } from "node:buffer";
import { unescape } from "node:querystring";
import { pipeline, Readable, type Transform } from "node:stream";
import { MIMEType } from "node:util";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { parse as parseDisposition } from "content-disposition";
import { isSuccess, isWorded, NotRetrieved, unsuccessful, within } from "./failures.ts";
import { httpUrl, MAX_REDIRECTS, type Network, READ_MS, REDIRECTS, RefusedAddress } from "./network.ts";
import { get, type Reply } from "./response.ts";

export interface Download {
  /** Where the redirects ended. */
  url: URL;
  /** What the server calls the file, or else the last segment of its path. It may be empty, and is not safe as it is. */
  name: string;
  mime?: string;
  charset?: string;
  body: Readable;
}

interface DownloadLimits {
  megabytes: number;
  /** For all of it, since a server could otherwise send a byte now and then for ever. */
  seconds: number;
  readMs?: number;
}

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** An http or https URL that may be shown as a feed's source. */
export function sourceUrl(given: string, base?: string): URL {
  const url = httpUrl(given, base);
  if (url.username || url.password) throw new RefusedAddress("A URL with a user name or a password is not allowed.");
  return url;
}

/** Downloads a URL, and has `take` read its body. Throws `RefusedAddress` or `NotRetrieved`. */
export function download<T>(
  network: Network,
  given: string,
  { megabytes, seconds, readMs = READ_MS, signal }: DownloadLimits & { signal: AbortSignal },
  take: (download: Download) => Promise<T>,
): Promise<T> {
  return within({ seconds, what: "The download", signal }, async (signal) => {
    let url = sourceUrl(given);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const reply = await get(network, url, { readMs, signal });
      try {
        const { status, headers } = reply;
        if (isSuccess(status)) return await take(describe(url, reply, megabytes));
        if (!REDIRECTS.includes(status) || !headers.location) throw unsuccessful(url, status);
        url = sourceUrl(asSent(headers.location), url.href);
      } finally {
        reply.close();
      }
    }
    throw new NotRetrieved(`The URL redirects more than ${MAX_REDIRECTS} times.`);
  });
}

function describe(url: URL, reply: Reply, megabytes: number): Download {
  const { "content-disposition": disposition = "", "content-type": type = "" } = reply.headers;
  const { filename } = parseDisposition(asSent(disposition)).parameters;
  const name = filename || unescape(url.pathname.split("/").findLast(Boolean) ?? "");
  return { url, name, ...mediaType(type), body: bodyOf(reply, megabytes) };
}

/** Node reads headers as Latin-1, and servers send file names and locations in UTF-8. */
function asSent(header: string): string {
  const bytes = Buffer.from(header, "latin1");
  return isUtf8(bytes) ? bytes.toString() : header;
}

function mediaType(header: string) {
  try {
    const { essence, params } = new MIMEType(header);
    return { mime: essence, charset: params.get("charset") ?? undefined };
  } catch {
    return {};
  }
}

/** The limit holds for what the server declares, for what it sends, and for what that expands to. */
function bodyOf(reply: Reply, megabytes: number): Readable {
  function requireWithin(bytes: number) {
    if (bytes > megabytes * 1024 * 1024) throw new NotRetrieved(`The download is over the limit of ${megabytes} MB.`);
  }
  async function* limited(chunks: AsyncIterable<Buffer>) {
    let size = 0;
    try {
      for await (const chunk of chunks) {
        requireWithin((size += chunk.length));
        yield chunk;
      }
    } catch (error) {
      throw isWorded(error) ? error : new NotRetrieved("The download is compressed, and cannot be expanded.");
    }
  }
  async function* expanded() {
    const decoder = DECODERS.get(reply.headers["content-encoding"]?.toLowerCase() ?? "");
    const sent = limited(reply.body());
    // The pipeline's error is also its last stream's, and is heard there.
    yield* decoder ? limited(pipeline(sent, decoder(), () => undefined)) : sent;
  }
  requireWithin(reply.length);
  return Readable.from(expanded(), { objectMode: false });
}
