import type { Readable } from "node:stream";
import type { FileStat, WebDAVClient, WebDAVClientError } from "webdav";
import { codeOf, type Network } from "../../net/network.ts";
import { checkedAgents } from "../agents.ts";
import { basicAuth, failureAt, limited, staysInside } from "../remote.ts";
import { Unreachable } from "../source.ts";

export type Share = ReturnType<typeof shareAt>;

/** Apache marks an ETag as weak for the first second of a file's life. */
export const versionOf = ({ etag, size, lastmod }: FileStat) => etag?.replace(/^W\//, "") || `${size}:${lastmod}`;

export function shareAt(settings: { url: string; username?: string; password?: string }, network: Network) {
  const { origin, pathname } = new URL(settings.url);
  let opened: Promise<WebDAVClient> | undefined;

  async function open() {
    const { createClient } = await import("webdav");
    const { username, password = "" } = settings;
    // The library would send these as Latin-1, where servers expect UTF-8.
    const headers = username && { Authorization: basicAuth(username, password) };
    return createClient(origin + pathname, { ...checkedAgents(network), ...(headers && { headers }) });
  }

  /** Returns nothing when the server answers with one of the `expected` statuses. */
  async function ask<T>(request: (dav: WebDAVClient) => Promise<T>, expected: number[] = []): Promise<T | undefined> {
    try {
      return await request(await (opened ??= open()));
    } catch (error) {
      const { status, response, message } = error as WebDAVClientError;
      // A body that is not read keeps its connection from being used again.
      (response as { body?: Readable } | undefined)?.body?.resume();
      if (status && expected.includes(status)) return undefined;
      // The library's fetch puts the whole URL before the words of the address check.
      if (codeOf(error) === "REFUSED_ADDRESS") throw new Unreachable(message.replace(/.*reason: /, ""));
      throw failureAt(origin, error, status);
    }
  }

  const stat = (path: string, signal?: AbortSignal) =>
    ask((dav) => dav.stat(`/${path}`, { signal: limited(signal) }) as Promise<FileStat>, [404]);

  async function check(signal?: AbortSignal): Promise<undefined> {
    if ((await stat("", signal))?.type !== "directory") throw new Unreachable(`${origin} has no folder at that path.`);
  }

  async function find(path: string) {
    const file = staysInside(path) ? await stat(path) : undefined;
    // A file is gone only if the folder is there without it.
    return file?.type === "file" ? { path, version: versionOf(file) } : check();
  }

  async function read(path: string, signal?: AbortSignal) {
    const request = { method: "GET", headers: { "Accept-Encoding": "identity" }, signal };
    const response: unknown = await ask((dav) => dav.customRequest(`/${path}`, request));
    return (response as { body: Readable }).body;
  }

  return { ask, stat, check, find, read };
}
