import { text } from "node:stream/consumers";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "@jest/globals";
import getPort from "get-port";
import { downloadPath } from "../../src/intake/fetching.ts";
import { download } from "../../src/net/download.ts";
import { answer, networkOf, neverEnding, PRIVATE, PUBLIC, raw, redirect, useSite } from "../support/sites.ts";

const MB = 2 ** 20;
const site = await useSite();
const at = (respond, path = "/file") => site.serve(path, respond, "public.test");
const get = (url, limits = {}, network = networkOf()) =>
  download(
    network,
    url,
    { megabytes: 1, seconds: 60, signal: new AbortController().signal, ...limits },
    async (file) => ({
      ...file,
      body: await text(file.body),
    }),
  );
const chunked = (body, headers = {}) => answer(body, { "transfer-encoding": "chunked", ...headers });
const declaring = (length, body, more = "") =>
  raw(`HTTP/1.1 200 OK\r\n${more}Content-Length: ${length}\r\n\r\n${body}`);

describe("redirects", () => {
  const hops = (count) => (count === 0 ? at(answer("here"), "/0") : at(redirect(hops(count - 1)), `/${count}`));

  test("four are followed, and a fifth is not", async () => {
    const { url, body } = await get(hops(4));
    expect([url.pathname, body]).toEqual(["/0", "here"]);
    await expect(get(hops(5))).rejects.toThrow("The URL redirects more than 4 times.");
    expect(site.hits("/0")).toBe(1);
  });

  test.each([
    [`${site.origin("private.test")}/secret`, "is at a private or reserved address"],
    ["file:///secret", "Only http and https URLs are allowed."],
    [`http://me:pass@public.test:${site.port}/secret`, "a user name or a password"],
  ])("one to %s is refused", async (location, message) => {
    await expect(get(at(redirect(location)))).rejects.toThrow(message);
    expect(site.hits("/secret")).toBe(0);
  });

  test("one to the same name is refused if that has changed its answer", async () => {
    const url = site.serve("/turn", redirect("/secret"), "turncoat.test");
    await expect(get(url, {}, networkOf({ "turncoat.test": [PUBLIC, PRIVATE] }))).rejects.toThrow(
      "private or reserved",
    );
    expect(site.requests.at(-1)).toMatchObject({ path: "/turn", host: `turncoat.test:${site.port}` });
  });
});

test.each([
  ["is exactly the limit", answer("x".repeat(MB)), "x".repeat(MB)],
  ["is empty", answer("", {}, 204), ""],
  ["is gzipped", answer(gzipSync("words"), { "content-encoding": "gzip" }), "words"],
  ["is deflated", chunked(deflateSync("words"), { "content-encoding": "deflate" }), "words"],
  ["is in Brotli", chunked(brotliCompressSync("words"), { "content-encoding": "br" }), "words"],
  ["ends with its connection", raw("HTTP/1.0 200 OK\r\n\r\nwords"), "words"],
  ["has a stray line break after it", declaring(5, "words\r\n"), "words"],
  [
    "follows early hints",
    raw("HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nwords"),
    "words",
  ],
])("a body that %s arrives whole", async (_, respond, body) => {
  expect((await get(at(respond))).body).toBe(body);
});

test.each([
  [
    "declares too much",
    (response) => response.writeHead(200, { "content-length": MB + 1 }).flushHeaders(),
    "over the limit of 1 MB",
  ],
  ["streams too much", chunked("x".repeat(MB + 1)), "over the limit of 1 MB"],
  [
    "expands to too much",
    answer(gzipSync("x".repeat(50 * MB)), { "content-encoding": "gzip" }),
    "over the limit of 1 MB",
  ],
  ["is longer than declared", declaring(5, "x".repeat(2 * MB)), "sent more than its Content-Length said"],
  ["is longer than declared, and closes", declaring(5, "ten bytes!", "Connection: close\r\n"), "sent more than its"],
  ["is shorter than declared", declaring(500, "words"), "sent less than its Content-Length said"],
  [
    "breaks off in a chunk",
    raw("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nff\r\nwords"),
    "failed (ECONNRESET)",
  ],
  [
    "is cut short inside its gzip",
    answer(gzipSync("words").subarray(0, 14), { "content-encoding": "gzip" }),
    "cannot be expanded",
  ],
  ["is not HTTP", raw("220 mail ready\r\n"), "failed (HPE_INVALID_CONSTANT)"],
  ["switches protocols", raw("HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n"), "failed"],
  ["is not a success", answer("", {}, 503), "answered with status 503"],
  ["redirects to nowhere", answer("", {}, 302), "answered with status 302"],
])("a reply that %s is refused", async (_, respond, message) => {
  await expect(get(at(respond))).rejects.toThrow(message);
});

test.each([
  ["before its headers", () => undefined],
  ["in its body", neverEnding],
  ["in a body that only the connection would end", (response) => response.socket.write("HTTP/1.0 200 OK\r\n\r\nhalf")],
])("a server that falls silent %s is given up on", async (_, respond) => {
  await expect(get(at(respond), { readMs: 200 })).rejects.toThrow(
    `${site.origin("public.test")} sent nothing for 0.2 seconds.`,
  );
});

test("the whole download has a time limit, and can be stopped", async () => {
  await expect(get(at(neverEnding), { seconds: 0.2 })).rejects.toThrow(
    "The download did not finish within 0.2 seconds.",
  );
  const stop = new AbortController();
  const stopping = at(() => stop.abort(new Error("Stopped")));
  await expect(get(stopping, { signal: stop.signal })).rejects.toThrow("Stopped");
});

test("a failed connection is named by its origin and its code", async () => {
  const origin = `http://public.test:${await getPort()}`;
  await expect(get(`${origin}/path?token=1`)).rejects.toThrow(`The connection to ${origin} failed (ECONNREFUSED).`);
});

test.each([
  ["/a/Annual%20Report.PDF?v=2", "text/plain", "", "annual-report.pdf"],
  ["/get", "", 'attachment; filename="../../Tax 2026.csv"', "tax-2026.csv"],
  ["/get", "", "attachment; filename=a.txt; filename*=UTF-8''K%C3%BCche.txt", "kueche.txt"],
  ["/get", "", Buffer.from('inline; filename="Café.txt"').toString("latin1"), "cafe.txt"],
  ["/fallback.txt", "", "attachment; filename", "fallback.txt"],
  ["/pdf/1706.03762", "application/pdf", "", "1706-03762.pdf"],
  ["/blog/post/", "text/html; charset=utf-8", "", "post.html"],
  ["/", "text/html", "", "public-test.html"],
  ["/100%.7z", "nonsense", "", "100.7z"],
  ["/blob", "", "", "blob.bin"],
  [`/${"a".repeat(300)}.${"b".repeat(17)}`, "text/plain", "", `${"a".repeat(180)}.txt`],
])("%s as %j with the disposition %j is given a safe name", async (path, type, disposition, name) => {
  const file = await get(at(answer("words", { "content-type": type, "content-disposition": disposition }), path));
  expect(downloadPath(file, new Date("2027-01-04T17:00:57Z"), 1)).toBe(`downloads/20270104T170057-${name}`);
});
