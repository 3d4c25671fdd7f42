import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import iconv from "iconv-lite";
import { startReaders } from "../../src/analyzers/readers/pool.ts";
import { pageReader } from "../../src/intake/page-reader.ts";
import { createBrowser } from "../../src/programs/browser.ts";
import { web } from "../../src/resources/web/index.ts";
import { answer, html, networkOf, redirect, useSite } from "../support/sites.ts";

const site = await useSite();
const scratch = mkdtempSync(join(tmpdir(), "xixo-pages-"));
const readers = startReaders({ folder: scratch });
afterAll(() => readers.close().then(() => rmSync(scratch, { recursive: true })));

const webTools = { browser: createBrowser({ program: "no-such-browser" }), textOf: pageReader({ readers, scratch }) };
const connection = web.connect(web.settings.parse({}), {
  key: "web",
  network: networkOf(),
  dataDir: scratch,
  webTools,
});
const read = (respond) => connection.readPage(site.serve("/page", respond), new AbortController().signal);

test("a page gives its final URL, its title and its words, without menus or scripts, and with no browser", async () => {
  const markup = `<title> Tides &amp;\n moons</title><nav>Home</nav><h1>Tides</h1><script>hidden()</script>
    <svg><title>Icon</title></svg><img src="/picture"><p>Twice a day.`;
  const url = site.serve("/tides", html(markup), "public.test");
  expect(await read(redirect(url))).toEqual({ url, title: "Tides & moons", text: "Tides\n\nTwice a day." });
  expect([site.hits("/picture"), readdirSync(scratch)]).toEqual([0, []]);
  expect(await connection.check()).toBe("XIXO_CHROMIUM does not name a program.");
});

test.each([
  ["text/html; charset=koi8-r", iconv.encode("<p>Привет", "koi8-r"), "Привет"],
  ["text/html", iconv.encode("<meta charset=shift_jis><p>日本語", "shift_jis"), "日本語"],
  ["application/json", '{"tide": "<high>"}', '{"tide": "<high>"}'],
])("%s is decoded and read as what it is", async (type, body, text) => {
  expect(await read(answer(body, { "content-type": type }))).toMatchObject({ title: "", text });
});

test.each([
  [redirect(site.origin("private.test")), "address_refused", "private or reserved address"],
  [answer("", {}, 404), "not_retrieved", "answered with status 404"],
  [html("x".repeat(10 * 2 ** 20 + 1)), "not_retrieved", "over the limit of 10 MB"],
  [answer("%PDF-1.4\n"), "not_retrieved", "The URL gives application/pdf, not a page of text."],
])("what cannot be read is a refusal that says why (%#)", async (respond, code, message) => {
  await expect(read(respond)).rejects.toMatchObject({
    kind: "invalid",
    code,
    message: expect.stringContaining(message),
  });
});
