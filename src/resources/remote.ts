// What the resources that keep files on a server have in common.
import { codeOf, RefusedAddress } from "../net/network.ts";
import { isClutter } from "./clutter.ts";
import { Unreachable } from "./source.ts";

/** A transfer may take as long as it needs, so long as it is never silent for this long. */
export const SILENCE_MS = 60_000;
const REQUEST_MS = 120_000;
/** S3's limit, which also keeps a path within what Postgres can index. */
const MAX_PATH_BYTES = 1024;

/** The signal for a request that is not a transfer. */
export function limited(signal?: AbortSignal, ms = REQUEST_MS): AbortSignal {
  // AbortSignal.any holds its sources weakly, so Node 20 may collect an AbortSignal.timeout before it fires.
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(), ms).unref();
  return signal ? AbortSignal.any([timeout.signal, signal]) : timeout.signal;
}

/** Whether a path names something inside a source, and not a way out of it. */
export const staysInside = (path: string) =>
  Buffer.byteLength(path) <= MAX_PATH_BYTES && !/^$|^\/|\0|(^|[/\\])\.\.?([/\\]|$)/.test(path);

export const isWorthListing = (path: string) => staysInside(path) && !path.split("/").some(isClutter);

/** Words a failure by its status or its code alone, since a server's own words may repeat what it was sent. */
export function failureAt(server: string, error: unknown, status?: number | string): Unreachable {
  if (error instanceof Unreachable) return error;
  if (error instanceof RefusedAddress) return new Unreachable(error.message);
  if (!status)
    return new Unreachable(`${server} gave no usable answer (${codeOf(error) ?? "none in time, or garbled"}).`);
  const refused = /^40[13]/.test(String(status));
  return new Unreachable(refused ? `${server} refused the credentials (${status}).` : `${server} answered ${status}.`);
}

export const basicAuth = (username: string, password: string) =>
  `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
