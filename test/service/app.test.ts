import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import getPort from "get-port";
import { ALLOW_LOOPBACK } from "../support/backends.ts";
import { clientFor } from "../support/client.ts";
import { settled, writeFiles } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { scanOf } from "../support/pages.ts";
import { until, useService } from "../support/service.ts";
import { useBrowser } from "../support/web-app.ts";

const service = useService(ALLOW_LOOPBACK);
const newWindow = await useBrowser();

const SCRIPTED = { "x-requested-with": "xixo" };
const OWN_PAGE = { ...SCRIPTED, "sec-fetch-site": "same-origin" };
const MARKUP = '<img src=x onerror="document.title=1">';
const printedLink = () => /http\S+#code=\S+/.exec(service.log())?.[0] ?? "";
const anonymous = (...request: [string, string, unknown?, object?]) =>
  clientFor(service.owner.url, "").call(...request);
const signIn = (body, headers = {}) =>
  anonymous("POST", "/session", body, { "content-type": "application/json", ...OWN_PAGE, ...headers });
const cookieFor = async (token) => (await signIn({ token })).headers.getSetCookie()[0].split(";")[0];

describe("in a browser", () => {
  test("the owner signs in by the printed link, adds a scan, finds it, tags it, stops, attaches and asks", async () => {
    const [api, { home }, machine] = [service.owner, await service.tenant(), await startModelServer()];
    const { page, complaints, button, link, field, sees, audit, drop } = await newWindow();
    const region = (name) => page.getByRole("region", { name, exact: true });
    await page.goto(printedLink());
    await sees("Drop a file anywhere");
    expect([page.url(), await page.evaluate("document.cookie")]).toEqual([`${api.url}/app`, ""]);
    expect((await signIn({ code: printedLink().split("=")[1] })).body.error.code).toBe("unknown_code");

    await writeFiles(home, { "post/scan.pdf": await scanOf(1, "zeppelin"), "kept/rota.txt": `${MARKUP} lighthouse` });
    await drop(join(home, "post"));
    await sees("Done", region("Additions"));
    await button("Close the list").click();
    await page.locator("main li img").waitFor();
    await audit();

    await page.keyboard.press("/");
    await page.keyboard.type("zeppel");
    await page.locator("main li mark", { hasText: "zeppelin" }).click();
    await sees("winter mooring fees");
    await field("Add a tag").fill("harbour");
    await page.keyboard.press("Enter");
    await link("harbour").waitFor();
    const [scan] = (await api.get("/feeds?tag=harbour")).feeds;
    expect(scan.path).toMatch(/^uploads\/\w+\/post\/scan.pdf$/);
    const { headers } = await api.call("GET", await link("Read").getAttribute("href"));
    expect([headers.get("content-type"), headers.get("content-disposition")]).toEqual(["application/pdf", null]);
    await audit();

    await api.attach("openai-compatible", "models", { base_url: machine.url, models: { smart: "large" } });
    const release = machine.hold();
    await button("Analyze again").click();
    await sees("with large");
    expect(await page.getByRole("listitem").filter({ hasText: /^ocr/ }).textContent()).toContain("cached");
    await audit();
    await button("Stop").click();
    await sees("Stopped");
    expect(await api.count("cancelled")).toBe(1);
    release();

    await link("Settings").click();
    await button("Attach").click();
    await page.getByRole("button", { name: /^Folder/ }).click();
    await field("Name").fill("kept");
    await field("Root").fill(join(home, "kept"));
    await audit();
    await button("Attach", page.getByRole("dialog")).click();
    await sees("Its first sync has begun");
    await link("Catalog").click();
    await sees("A letter about mooring fees.");
    await button("Source").click();
    await page.getByRole("option", { name: "kept" }).click();
    await sees("1 item");
    await field("Search").fill("lighthouse");
    await sees('title=1"> lighthouse');
    await settled(api);

    await api.patch("/resources/models", { settings: { models: { agent: "large" } } });
    machine.answer = () => `Within thirty days [feed ${scan.id}]. ${MARKUP} ![a picture](${machine.url}/seen.png)`;
    await link("Ask").click();
    await field("Question").fill("When is the payment of the mooring fees due?");
    await page.keyboard.press("Enter");
    await sees(MARKUP, page.getByRole("log"));
    expect(await page.locator("main img").count()).toBe(0);
    await audit();
    await link("Source: scan.pdf").click();
    await field("Add a tag").fill("bo");
    await page.getByRole("option", { name: "boats" }).click();
    await button("Remove the tag harbour").click();
    await until(async () => (await api.get(`/feeds/${scan.id}`)).tags.join() === "boats");
    expect(complaints).toEqual([]);
  });

  test("a pasted token opens every page on a dark phone, until it is revoked", async () => {
    const api = await service.tenant();
    await api.analyze("broken.pdf", "%PDF-1.7 and no more");
    const { feed } = await api.analyze("fees.csv", "Boat,Fee\nTern,120\nAuk,80.5\n");
    await api.post(`/feeds/${feed.id}/tags`, { tags: [MARKUP] });
    await api.post("/rules", { name: "Tables", conditions: { mime: "text/csv" }, actions: { tags: ["table"] } });
    await api.post("/addresses", { key: "/fees", prompt: "List the fees." });
    const phone = { colorScheme: "dark", viewport: { width: 360, height: 740 } };
    const { page, complaints, button, link, field, sees, audit } = await newWindow(phone);
    async function inspect(text) {
      await sees(text, page.getByRole("main"));
      await audit();
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(360);
    }

    await page.goto(`${api.url}/app/feeds/${feed.id}`);
    await inspect("Sign in to xixo");
    await field("Token").fill(api.token);
    await button("Sign in").click();
    await field("Column").selectOption("Fee");
    await inspect("200.5, over 2 rows");
    await link("Tags").click();
    await inspect(MARKUP);
    await link("Activity").click();
    await inspect("unreadable");
    await button("Replay").first().click();
    await until(async () => (await api.get("/analyses?cause=manual")).total === 1);
    await link("Settings").click();
    const shown = { Models: "No model yet", Addresses: "/fees", Rules: "Tags it table", Reading: "English (eng)" };
    for (const [name, text] of Object.entries({ ...shown, Tokens: "This browser" })) {
      await page.getByRole("tab", { name }).click();
      await inspect(text);
    }
    expect(complaints).toEqual([]);

    await button("Revoke first").click();
    await button("Revoke").click();
    await sees("Sign in to xixo");
    expect(await page.getByRole("navigation").count()).toBe(0);
  });

  test("neither an uploaded page nor a page on another port can act as whoever is signed in", async () => {
    const api = await service.tenant();
    const script = `<script>fetch("${api.url}/notes", {method: "POST", body: '{"body": "Hi"}', credentials: "include", mode: "no-cors"})</script>`;
    const uploads = await Promise.all([
      api.analyze("page.html", `<html><body>Hello${script}</body></html>`),
      api.analyze("drawing.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">${script}</svg>`),
    ]);
    const { page, button, field, sees } = await newWindow();
    await page.goto(api.url);
    await field("Token").fill(api.token);
    await button("Sign in").click();
    await sees("drawing.svg");

    for (const { feed } of uploads) {
      const path = `/references/${feed.references[0].id}/content?inline=true`;
      const downloading = page.waitForEvent("download");
      await page.evaluate(`location.assign("${path}")`);
      expect((await downloading).suggestedFilename()).toBe(feed.key);
      expect((await api.call("GET", path)).headers.get("content-security-policy")).toBe("sandbox");
    }

    const port = await getPort();
    const neighbour = createServer((_request, response) => response.setHeader("content-type", "text/html").end(script));
    await once(neighbour.listen(port, "127.0.0.1").unref(), "listening");
    const tab = await page.context().newPage();
    const sent = tab.waitForEvent("requestfailed");
    await tab.goto(`http://127.0.0.1:${port}/`);
    expect((await sent).failure()?.errorText).toContain("BLOCKED_BY_RESPONSE");
    expect((await api.get("/feeds")).total).toBe(2);

    await page.bringToFront();
    await button("Account and appearance").click();
    await page.getByRole("menuitem", { name: "Sign out" }).click();
    await sees("Sign in to xixo");
    expect(await page.context().cookies()).toEqual([]);
  });
});

describe("a cookie", () => {
  test("is named for its port, hidden from scripts, Secure behind https, and stored only as a hash", async () => {
    const { token, url } = await service.tenant();
    const [plain] = (await signIn({ token })).headers.getSetCookie();
    expect(plain).toMatch(new RegExp(`^xixo_${new URL(url).port}=.*; HttpOnly; SameSite=Strict$`));
    expect((await signIn({ token }, { origin: "https://xixo.example" })).headers.getSetCookie()[0]).toContain(
      "; Secure",
    );
    expect(JSON.stringify(await service.sql("select * from sessions"))).not.toContain(plain.split(/[=;]/)[1]);
    expect((await signIn({ token: "wrong" })).status).toBe(401);
    expect((await signIn({ token }, { "sec-fetch-site": "same-site" })).status).toBe(403);
  });

  test("changes something only from the app's own origin, and only within its token's scopes", async () => {
    const api = await service.tenant();
    const cookie = await cookieFor(api.token);
    const change = async (headers) =>
      (await anonymous("PATCH", "/settings", { hires_size: 900 }, { cookie, ...headers })).status;
    const strangers = [{}, { origin: "null" }, { origin: "http://127.0.0.1:1" }, { "sec-fetch-site": "same-site" }];
    expect(await Promise.all(strangers.map((from) => change({ ...SCRIPTED, ...from })))).toEqual([403, 403, 403, 403]);
    expect(await change({ "sec-fetch-site": "same-origin", origin: api.url })).toBe(403);
    expect(await Promise.all([OWN_PAGE, { ...SCRIPTED, origin: api.url }].map(change))).toEqual([200, 200]);
    const reader = await api.post("/tokens", { name: "reader", scopes: ["xixo:catalog:read"] });
    expect(await change({ ...OWN_PAGE, cookie: await cookieFor(reader.token) })).toBe(403);
  });

  test("ends on signing out, when it is old, and when its token is replaced", async () => {
    const api = await service.tenant();
    const read = async (cookie) => (await anonymous("GET", "/feeds", undefined, { cookie })).status;
    const [out, old] = [await cookieFor(api.token), await cookieFor(api.token)];
    await anonymous("DELETE", "/session", undefined, { cookie: out, ...OWN_PAGE });
    expect([await read(out), await read(old)]).toEqual([401, 200]);
    await service.sql("update sessions set expires_at = now() where tenant_id = $1", api.id);
    expect(await read(old)).toBe(401);
    const replaced = await cookieFor(api.token);
    await service.sql("update tokens set hash = 'another' where tenant_id = $1", api.id);
    expect(await read(replaced)).toBe(401);
  });
});

test("the page allows only its own scripts, and its assets are compressed and cached for good", async () => {
  const { headers, body } = await anonymous("GET", "/");
  const [, nonce, script] = /nonce="([\w-]+)"[^]*?(\/app\/assets\/[\w-]+\.js)/.exec(body) ?? [];
  expect(headers.get("content-security-policy")).toContain(`default-src 'none'; script-src 'nonce-${nonce}';`);
  expect((await anonymous("GET", "/app/tags")).body).not.toContain(nonce);
  const asset = Object.fromEntries((await anonymous("GET", script)).headers);
  expect(asset).toMatchObject({ "content-encoding": "gzip", "cache-control": "public, max-age=31536000, immutable" });
  expect((await anonymous("GET", "/app/assets/none.js")).status).toBe(404);
});
