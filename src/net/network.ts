// The address check. Every client that takes a tenant's URL connects through here, and only to addresses that passed.
import type { LookupAddress } from "node:dns";
import { lookup as systemLookup } from "node:dns/promises";
import { isIP, type LookupFunction, type Socket } from "node:net";
import { promisify } from "node:util";
import { Agent, buildConnector } from "undici";
import { isPublic } from "./addresses.ts";

/** xixo will not connect there. The message says why, and holds no more of the URL than its origin. */
export class RefusedAddress extends Error {
  /** For libraries that pass on no more of an error than its code and its words. */
  readonly code = "REFUSED_ADDRESS";
}

export interface Policy {
  allowPrivate?: boolean;
  /** Origins that may be at a private address, such as http://192.168.1.20:11434 or imaps://mail.lan:993. */
  privateOrigins?: string[];
  resolve?: (host: string) => Promise<LookupAddress[]>;
  isPublic?: (address: string) => boolean;
}

export type Network = ReturnType<typeof createNetwork>;

export const CONNECT_MS = 5000;
export const READ_MS = 30_000;
export const REDIRECTS = [301, 302, 303, 307, 308];
export const MAX_REDIRECTS = 4;

/** Unlike `URL.origin`, this holds for every scheme. */
const originOf = ({ protocol, host }: URL) => `${protocol}//${host.toLowerCase()}`;

/** Without the brackets of an IPv6 address. */
export const hostOf = ({ hostname }: URL) => hostname.replace(/^\[|\]$/g, "");

/** Parses a URL, and refuses it unless it is http or https. */
export function httpUrl(given: string, base?: string): URL {
  const url = URL.parse(given, base);
  if (!url || !/^https?:$/.test(url.protocol)) throw new RefusedAddress("Only http and https URLs are allowed.");
  return url;
}

/** Connects to an address that `pin` gave. For https, the certificate must be that of the URL's host name. */
export function dial(url: URL, lookup: LookupFunction): Promise<Socket> {
  const { protocol, host, port } = url;
  const connect = promisify(buildConnector({ lookup, timeout: CONNECT_MS }));
  return connect({ protocol, host, port, hostname: hostOf(url) }) as Promise<Socket>;
}

export function createNetwork(policy: Policy) {
  const passes = policy.isPublic ?? isPublic;
  const { allowPrivate = false, resolve = (host: string) => systemLookup(host, { all: true }) } = policy;
  const listed = new Set(policy.privateOrigins?.map((origin) => originOf(new URL(origin))));

  /** Resolves a URL's host once and checks every answer. The function that it returns gives a socket those answers. */
  async function pin(url: URL): Promise<LookupFunction> {
    const host = hostOf(url);
    const addresses = isIP(host) ? [{ address: host, family: isIP(host) }] : await resolve(host).catch(() => []);
    const [first] = addresses;
    if (!first) throw new RefusedAddress(`The host ${host} does not resolve.`);
    const origin = originOf(url);
    if (!allowPrivate && !listed.has(origin) && !addresses.every(({ address }) => passes(address))) {
      throw new RefusedAddress(
        `${origin} is at a private or reserved address. An operator can allow it in XIXO_PRIVATE_ORIGINS.`,
      );
    }
    return (_host, { all }, done) =>
      process.nextTick(() => (all ? done(null, addresses) : done(null, first.address, first.family)));
  }

  /** Parses a URL, and refuses it unless it is http or https at an address that passes. */
  async function check(given: string): Promise<URL> {
    const url = httpUrl(given);
    await pin(url);
    return url;
  }

  const connect = async (url: URL) => dial(url, await pin(url));

  // A redirect needs a connection like any other request, so each is checked too.
  const connector: buildConnector.connector = ({ protocol, host = "" }, done) =>
    void connect(new URL(`${protocol}//${host}`)).then(
      (socket) => done(null, socket),
      (error: unknown) => done(error as Error, null),
    );

  function fetcher(readMs: number): typeof fetch {
    const dispatcher = new Agent({ connect: connector, headersTimeout: readMs, bodyTimeout: readMs });
    return async (input, init) => {
      // fetch answers data: and blob: itself, without a connection.
      httpUrl(input instanceof Request ? input.url : String(input));
      return fetch(input, { ...init, dispatcher } as unknown as RequestInit).catch((error: unknown) => {
        const { cause } = error as Error;
        throw cause instanceof RefusedAddress ? cause : error;
      });
    };
  }

  return {
    pin,
    check,
    connect,
    fetch: fetcher(READ_MS),
    /** Waits for an answer until its signal aborts. Node's own gives up after five minutes. */
    patientFetch: fetcher(0),
  };
}

/** The innermost code of a failed request, such as ECONNREFUSED. Unlike its messages, that holds nothing secret. */
export function codeOf(error: unknown): string | undefined {
  if (typeof error !== "object" || error === null) return undefined;
  const { cause, code } = error as { cause?: unknown; code?: unknown };
  return codeOf(cause) ?? (typeof code === "string" ? code : undefined);
}
