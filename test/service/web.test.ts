import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import sharp from "sharp";
import { useChromium } from "../support/chromium.ts";
import { until, useService } from "../support/service.ts";
import { answer, html, neverEnding, redirect, useCertificate, useSite } from "../support/sites.ts";

const certificate = useCertificate("IP:127.0.0.1");
const [site, secure, unlisted] = [await useSite(), await useSite(certificate), await useSite()];
const chromium = await useChromium();
const service = useService({
  XIXO_PRIVATE_ORIGINS: `${site.origin()},${secure.origin()}`,
  XIXO_CHROMIUM: chromium.program,
  NODE_EXTRA_CA_CERTS: certificate.file,
});

const ended = (api, { run_id }) => api.get(`/runs/${run_id}?wait=150`);
const run = async (api, path, body) => ended(api, await api.post(path, body));

async function outcome(api, { feed_id }) {
  const [{ id }] = (await api.get(`/analyses?feed_id=${feed_id}`)).analyses;
  return api.outcome({ analysis_id: id });
}

async function historyOf({ workflow_id }) {
  const handle = service.temporal.workflow.getHandle(workflow_id);
  await handle.result().catch(() => undefined);
  const asText = (_, value) => (typeof value?.data === "string" ? atob(value.data) : value);
  return JSON.stringify(await handle.fetchHistory(), asText);
}

test.each(["/fetches", "/snapshots"])(
  "%s refuses what the address check does, and a tenant with no store",
  async (path) => {
    const api = await service.tenant();
    const refusal = async (url) => {
      const { status, body } = await api.call("POST", path, { url });
      return `${status} ${body.error.code}`;
    };
    for (const url of [unlisted.origin(), "file:///notes.txt", "nonsense", site.origin().replace("//", "//me:pass@")]) {
      expect(await refusal(url)).toBe("422 address_refused");
    }
    await api.patch("/resources/files", { archived: true });
    expect([await refusal(site.origin()), (await api.get("/runs")).total]).toEqual(["422 no_store", 0]);
  },
);

describe("a fetch", () => {
  test("adds a file as an upload would, with its final URL as the source, and tells Temporal nothing of it", async () => {
    const api = await service.tenant();
    const source = secure.serve(
      "/Tide%20Table?token=sesame",
      answer("high water at noon", { "content-type": "text/plain" }),
    );
    const fetched = await run(api, "/fetches", { url: site.serve("/short?token=sesame", redirect(source)) });
    expect(fetched).toMatchObject({ kind: "fetch", status: "done", error: null });

    const { feed, analysis, text } = await outcome(api, fetched);
    const path = expect.stringMatching(/^downloads\/\d{8}T\d{6}-tide-table\.txt$/);
    expect(feed).toMatchObject({ source, path, references: [{ resource: "files", path, source }] });
    expect([analysis.cause, text]).toEqual(["upload", "high water at noon"]);
    expect(await run(api, "/fetches", { url: source })).toMatchObject({ status: "done", feed_id: feed.id });
    expect((await api.get("/feeds")).total).toBe(1);

    const history = await historyOf(fetched);
    expect(history).toContain(`runId\\":${fetched.id}`);
    expect(history).not.toMatch(/sesame|short|Tide/);
  });

  test("fails with the reason, which quotes no path or query, and leaves nothing staged", async () => {
    const api = await service.tenant();
    await api.patch("/resources/files", { accepts: ["image/*"] });
    for (const [respond, reason] of [
      [redirect(`${unlisted.origin()}/sesame`), `${unlisted.origin()} is at a private or reserved address`],
      [(response) => response.writeHead(200, { "content-length": 100 * 2 ** 20 + 1 }).write("x"), "limit of 100 MB"],
      [(response) => response.socket.end("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\ntoo much"), "Content-Length"],
      [answer("words"), "No active store accepts text/plain at 5 bytes."],
    ]) {
      const failed = await run(api, "/fetches", { url: site.serve("/sesame.txt?token=sesame", respond) });
      expect(failed).toMatchObject({
        status: "failed",
        feed_id: null,
        error: expect.stringContaining(reason as string),
      });
      expect(await historyOf(failed)).not.toContain("sesame");
    }
    const staged = await readdir(join(service.folder, "staging"), { recursive: true, withFileTypes: true });
    expect([staged.filter((entry) => entry.isFile()), unlisted.requests]).toEqual([[], []]);
  });

  test("makes one feed when its activity runs again", async () => {
    const api = await service.tenant();
    const url = site.serve("/clock.txt", (response) => response.end(`visit ${site.hits("/clock.txt")}`));
    const fetched = await run(api, "/fetches", { url });
    const { taskQueue } = await service.temporal.workflow.getHandle(fetched.workflow_id).describe();
    const args = [{ tenantId: Number(api.id), runId: fetched.id }];
    const again = await service.temporal.workflow.execute("fetch", {
      taskQueue,
      workflowId: `${fetched.workflow_id}-again`,
      args,
    });
    expect([again, site.hits("/clock.txt"), (await api.get("/feeds")).total]).toEqual(["done", 1, 1]);
  });
});

describe("a snapshot", () => {
  test("is stored and read, says what was refused, and gives its URL's feed new bytes the next time", async () => {
    const api = await service.tenant();
    const greedy = `<img src="${unlisted.origin()}/a"><script>new WebSocket("ws://127.0.0.1:${unlisted.port}")</script>`;
    const source = site.serve(
      "/news",
      html(`<title>Harbour news</title><p style="height: 2000px">Herring are in${greedy}`),
    );
    const taken = await run(api, "/snapshots", { url: `${source}#top` });
    expect(taken).toMatchObject({ kind: "snapshot", status: "done", error: null, resource: "web" });

    const { feed, analysis } = await outcome(api, taken);
    const path = expect.stringMatching(/^snapshots\/127-0-0-1-\d+-news-\w{16}\.xixo\.png$/);
    expect(feed).toMatchObject({ title: "Harbour news", mime: "application/vnd.xixo.page", source });
    expect(feed.references[0]).toMatchObject({ role: "original", resource: "files", path, source });
    expect(analysis).toMatchObject({ cause: "sync", status: "done" });
    const { width, height, refused } = analysis.steps.page.result;
    expect([width, height > 2000, refused.length, unlisted.requests]).toEqual([1280, true, 2, []]);
    expect(await service.sql("select lane from analyses where id = $1", analysis.id)).toEqual([{ lane: 1 }]);
    expect(await api.found("herring")).toEqual([feed.key]);

    site.serve("/news", html(`<title>Later news</title><p style="height: 2000px">Mackerel now`));
    const later = await outcome(api, await run(api, "/snapshots", { url: source, width: 320, full_page: false }));
    expect(later.feed).toMatchObject({ id: feed.id, title: "Later news" });
    expect([await api.found("herring"), await api.found("mackerel")]).toEqual([[], [feed.key]]);
    expect(await readdir(join(api.files, "snapshots"))).toEqual([feed.key]);
    expect(await sharp(await api.content(later.feed)).metadata()).toMatchObject({ width: 320, height: 800 });
  });

  test("follows the settings of the web resource, and needs one", async () => {
    const api = await service.tenant();
    const url = site.serve("/untitled", html("<p>Plain"));
    const refusal = async (body) => (await api.call("POST", "/snapshots", { url, ...body })).body.error.code;
    expect([await refusal({ width: 319 }), await refusal({ width: 2561 })]).toEqual(["invalid", "invalid"]);
    await api.patch("/resources/web", { settings: { storage: "shelf", width: 500 } });
    expect(await refusal({})).toBe("no_store");

    await api.attach("filesystem", "shelf", { root: api.home, writable: true });
    const { feed } = await outcome(api, await run(api, "/snapshots", { url }));
    expect([feed.title, (await sharp(await readFile(join(api.home, feed.path))).metadata()).width]).toEqual([url, 500]);
    expect(await api.sync("shelf")).toMatchObject({ seen: 1, changed: 0 });

    await api.patch("/resources/web", { settings: { timeout: 1 } });
    const late = await run(api, "/snapshots", { url: site.serve("/sesame", neverEnding) });
    expect(late).toMatchObject({ status: "failed", error: "The page did not finish within 1 seconds." });
    expect(await historyOf(late)).not.toContain("sesame");
    await api.patch("/resources/web", { archived: true });
    expect(await refusal({})).toBe("no_web_resource");
  });
});

test("cancelling a fetch or a snapshot hangs up, and leaves no browser and no feed", async () => {
  const api = await service.tenant();
  let open = 0;
  const url = site.serve("/endless", (response) => {
    open++;
    neverEnding(response.on("close", () => open--));
  });
  const started = await Promise.all(["/fetches", "/snapshots"].map((path) => api.post(path, { url })));
  await until(() => open === 2);
  for (const { run_id } of started) {
    expect((await api.get(`/runs/${run_id}`)).status).toBe("running");
    await api.post(`/runs/${run_id}/cancel`);
  }
  await until(() => open === 0 && chromium.running() === 0);
  for (const one of started) expect(await ended(api, one)).toMatchObject({ status: "cancelled", feed_id: null });
});

test("a kill -9 of the service ends its browser, even one whose page is spinning", async () => {
  const api = await service.tenant();
  const spinning = `<script>const ping = new XMLHttpRequest(); ping.open("GET", "/spun", false); ping.send(); for (;;);</script>`;
  await api.post("/snapshots", { url: site.serve("/spinning", html(spinning)) });
  await until(() => site.hits("/spun") === 1);
  expect(chromium.running()).toBe(1);
  await service.stop("SIGKILL");
  await until(() => chromium.running() === 0);
});
