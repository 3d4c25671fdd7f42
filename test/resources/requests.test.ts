import { gzipSync } from "node:zlib";
import { describe, expect, test } from "@jest/globals";
import { createNetwork } from "../../src/net/network.ts";
import { gathered } from "../../src/resources/web-api/records.ts";
import { retrying } from "../../src/resources/web-api/retries.ts";
import { NEVER, whyUnreachable } from "../support/source-contract.ts";
import { startStandIn } from "../support/stand-in.ts";

const network = createNetwork({ allowPrivate: true });
const AT_ONCE = { "retry-after": "0" };

async function serving(replies, limits = {}) {
  const server = await startStandIn(() => ({ body: "fine" }));
  server.next.push(...replies);
  const fetch = retrying(network, { signal: NEVER, ...limits });
  return { server, get: () => fetch(`${server.url}/path?key=hush`, { headers: { authorization: "Bearer hush" } }) };
}

describe("a request to a service", () => {
  test("is sent again after a rate limit, a server's error and a dropped connection", async () => {
    const { server, get } = await serving([
      (response) => response.socket.resetAndDestroy(),
      { status: 503, headers: AT_ONCE },
      { status: 429, headers: { "retry-after": "Fri, 01 Mar 2024 09:00:00 GMT" } },
    ]);
    expect([await (await get()).text(), server.requests.length]).toEqual(["fine", 4]);
  });

  test("gives a server's third error to its caller", async () => {
    const { server, get } = await serving(Array(5).fill({ status: 502, headers: AT_ONCE }));
    expect([(await get()).status, server.requests.length]).toEqual([502, 3]);
  });

  test("does not wait longer for a rate limit than its caller can", async () => {
    const { server, get } = await serving([{ status: 429, headers: { "retry-after": "90" } }]);
    expect(await whyUnreachable(get())).toBe(`The rate limit of ${server.url} is reached, for 90 s more.`);
  });

  test("stops waiting for a rate limit when it is stopped", async () => {
    const limited = { status: 429, headers: { "retry-after": "900" } };
    const { get } = await serving([limited], { patience: 1000, signal: AbortSignal.timeout(300) });
    await expect(get()).rejects.toThrow(/abort/);
  });

  test("ends when its reply never does", async () => {
    const { server, get } = await serving([(response) => response.write("more soon")], { seconds: 0.3 });
    expect(await whyUnreachable(get())).toBe(`${server.url} did not answer in 0.3 seconds.`);
  });

  test("ends when its reply is too large once decompressed", async () => {
    const reply = { headers: { "content-encoding": "gzip" }, body: gzipSync(Buffer.alloc(2 ** 21)) };
    const { server, get } = await serving([reply], { megabytes: 1 });
    expect(await whyUnreachable(get())).toBe(`${server.url} sent more than 1 MB.`);
  });

  test("follows four redirects within its origin, and no more", async () => {
    const moved = { status: 301, headers: { location: "/moved" } };
    const { server, get } = await serving(Array(9).fill(moved));
    expect(await whyUnreachable(get())).toContain("redirects more than 4 times");
    expect(await (await get()).text()).toBe("fine");
    expect(server.requests.at(-1)).toMatchObject({ path: "/moved", headers: { authorization: "Bearer hush" } });
  });

  test("does not follow a redirect to another origin", async () => {
    const other = await startStandIn(() => ({}));
    const { server, get } = await serving([{ status: 307, headers: { location: `${other.url}/?key=hush` } }]);
    expect(await whyUnreachable(get())).toBe(`${server.url} redirects to ${other.url}, which is not followed.`);
    expect(other.requests).toEqual([]);
  });
});

test("a record that never ends is cut, and says so", async () => {
  async function* endless() {
    for (;;) yield await Promise.resolve("x".repeat(300_000));
  }
  expect((await gathered(endless(), "")).slice(1_999_999)).toBe("x\n\n[The rest is too long to keep.]");
});
