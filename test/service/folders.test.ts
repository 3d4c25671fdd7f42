import { appendFile, mkdir, readFile, rename, rm, symlink, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { notes, settled, syncFolder, writeFiles } from "../support/folders.ts";
import { pictureOfText } from "../support/pages.ts";
import { until, useService } from "../support/service.ts";

const service = useService();

const pathsIn = async (api) => (await api.get("/feeds")).feeds.map(({ path }) => path).sort();
const goneIn = async (api) =>
  (await api.get("/feeds")).feeds.filter(({ references }) => references[0]?.gone).map(({ path }) => path);

describe("a sync", () => {
  test("gives each file a feed and an analysis, and leaves it where it is", async () => {
    const api = await service.tenant();
    const clutter = { ".git/config": "x", "~$draft.docx": "x", "film.mp4.part": "x", "Thumbs.db": "x" };
    const run = await syncFolder(api, { "a.txt": "alpha", "Küche/b.md": "beta", ...clutter });
    expect(run).toMatchObject({ kind: "sync", status: "done", error: null, seen: 2, changed: 2 });
    await settled(api);

    expect(await pathsIn(api)).toEqual(["Küche/b.md", "a.txt"]);
    expect([await api.found("beta"), await api.found("kuche")]).toEqual([["b.md"], ["b.md"]]);
    const [feed] = (await api.get("/feeds?resource=home&mime=text/plain")).feeds;
    const analysis = await api.ended(feed);
    expect([analysis.cause, analysis.status, Object.keys(analysis.steps)]).toEqual(["sync", "done", ["text"]]);
    expect([String(await api.content(feed)), await readFile(join(api.home, "a.txt"), "utf8")]).toEqual([
      "alpha",
      "alpha",
    ]);
    expect(await api.upload("copy.txt", "alpha")).toEqual({ duplicate: true, feed_id: feed.id, twin: "a.txt" });
  });

  test("reads pictures after the other files", async () => {
    const api = await service.tenant();
    await syncFolder(api, { "a.png": await pictureOfText(["Quay"]), ...notes(6, "typed") });
    await settled(api);
    const started =
      "select key from analyses join feeds on feeds.id = feed_id where feeds.tenant_id = $1 order by started_at";
    // The last two start together.
    expect((await service.sql(started, api.id)).slice(-2)).toContainEqual({ key: "a.png" });
  });

  test("analyzes only what has changed, and marks what has gone until it returns", async () => {
    const api = await service.tenant();
    await syncFolder(api, { "same.txt": "same", "edited.txt": "before", "away.txt": "away" });
    await settled(api);
    expect(await api.sync("home")).toMatchObject({ seen: 3, changed: 0, gone: 0 });
    expect((await api.get("/analyses")).total).toBe(3);

    await writeFile(join(api.home, "edited.txt"), "after");
    await rename(join(api.home, "away.txt"), join(api.home, ".away"));
    expect(await api.sync("home")).toMatchObject({ seen: 2, changed: 1, gone: 1 });
    await settled(api);
    expect([await api.found("before"), await api.found("after"), await goneIn(api)]).toEqual([
      [],
      ["edited.txt"],
      ["away.txt"],
    ]);

    await rename(join(api.home, ".away"), join(api.home, "away.txt"));
    await api.sync("home");
    expect([await goneIn(api), (await api.get("/analyses")).total]).toEqual([[], 4]);
  });

  test("waits a day after a failure, unless the file changes", async () => {
    const api = await service.tenant();
    await syncFolder(api, { "a.txt": "alpha" });
    await settled(api);
    async function analysesAfterFailing(ago, change?) {
      await service.sql(
        "update feed_references set analyzed_at = null, changed_at = '2000-01-01' where tenant_id = $1",
        api.id,
      );
      await service.sql(
        "update analyses set status = 'failed', finished_at = now() - $2::interval where tenant_id = $1",
        api.id,
        ago,
      );
      await change?.();
      await api.sync("home");
      await settled(api);
      return (await api.get("/analyses")).total;
    }
    expect(await analysesAfterFailing("23 hours")).toBe(1);
    expect(await analysesAfterFailing("25 hours")).toBe(2);
    expect(await analysesAfterFailing("1 hour", () => utimes(join(api.home, "a.txt"), 1, 1))).toBe(3);
  });

  test("leaves a file that is still being written for the next walk", async () => {
    const api = await service.tenant();
    await writeFiles(api.home, { "growing.txt": "start" });
    const writing = setInterval(() => void appendFile(join(api.home, "growing.txt"), " more"), 50);
    await syncFolder(api, notes(1, "whole")).finally(() => clearInterval(writing));
    expect(await pathsIn(api)).toEqual(["whole-0.txt"]);
    await api.sync("home");
    expect(await pathsIn(api)).toEqual(["growing.txt", "whole-0.txt"]);
  });

  test("takes an empty folder for an outage, marks nothing gone, stores nothing there, and runs once at a time", async () => {
    const api = await service.tenant();
    await syncFolder(api, { "a.txt": "alpha" });
    await settled(api);
    await rm(join(api.home, "a.txt"));
    await api.patch("/resources/home", { settings: { writable: true }, default_storage: true });
    const reading = Promise.all([api.again((await api.get("/feeds")).feeds[0]), api.analyze("b.txt", "beta")]);
    const started = await Promise.all([1, 2, 3].map(() => api.post("/resources/home/sync")));
    expect(new Set(started.map(({ run_id }) => run_id)).size).toBe(1);

    for (const { analysis } of await reading) expect(analysis.error).toContain("may not be mounted");
    const run = await api.get(`/runs/${started[0].run_id}?wait=100`);
    expect(run).toMatchObject({ status: "failed", error: expect.stringContaining("lists nothing") });
    expect([await goneIn(api), (await api.get("/resources/home")).problem]).toEqual([[], run.error]);
  });

  test("follows no link out of its folder, even one that takes a file's place later", async () => {
    const [api, outside] = [await service.tenant(), (await service.tenant()).home];
    await writeFiles(outside, { "secret.txt": "secret" });
    await symlink(outside, join(api.home, "door"));
    await symlink(join(outside, "secret.txt"), join(api.home, "window.txt"));
    await syncFolder(api, { "a.txt": "alpha" });
    await settled(api);
    const [feed, ...others] = (await api.get("/feeds")).feeds;
    expect(others).toEqual([]);

    await rename(join(api.home, "window.txt"), join(api.home, "a.txt"));
    expect((await api.call("GET", `/references/${feed.references[0].id}/content`)).status).toBe(404);
    expect(await api.again(feed)).toMatchObject({ analysis: { status: "failed" }, text: "alpha" });

    await api.patch("/resources/home", { settings: { writable: true }, default_storage: true });
    const { feed: uploaded } = await api.analyze("door/planted.txt", "planted");
    expect(uploaded.references).toMatchObject([{ resource: "home", path: `planted-${uploaded.id}-1.txt` }]);
  });
});

test("attaching a folder needs xixo:admin or the tenant's own, and it takes uploads only when writable", async () => {
  const [api, other] = [await service.tenant(), await service.tenant()];
  const attach = async (client, root) =>
    (await client.call("POST", "/resources", { type: "filesystem", key: "disk", settings: { root } })).status;
  await symlink(other.home, join(api.home, "door"));
  for (const root of [other.home, `${api.home}/../${other.key}`, join(api.home, "door"), "/nowhere"])
    expect(await attach(api, root)).toBe(403);
  for (const root of ["relative", join(api.home, "missing")]) expect(await attach(api, root)).toBe(422);
  expect(await attach(service.owner, other.home)).toBe(201);

  await mkdir(join(api.home, "inner"));
  expect([await attach(api, join(api.home, "inner")), await attach(api, api.home)]).toEqual([201, 422]);
  await api.patch("/resources/files", { archived: true });
  expect((await api.tryUpload("a.txt", "alpha")).body.error.code).toBe("no_store");
});

test("a folder is synced on its schedule, which archiving it takes away", async () => {
  const api = await service.tenant();
  await writeFiles(api.home, { "a.txt": "scheduled" });
  await api.attach("filesystem", "home", { root: api.home, watch: false });
  expect((await api.get("/resources/home")).sync_seconds).toBe(3600);
  const [{ id, instance }] = await service.sql(
    "select resources.id, instance.id as instance from resources, instance where key = 'home' and tenant_id = $1",
    api.id,
  );
  const schedule = service.temporal.schedule.getHandle(`sync-resource-${id}-${instance}`);
  const interval = async () => (await schedule.describe().catch(() => undefined))?.spec.intervals?.[0].every;
  await until(async () => (await interval()) === 3_600_000);

  await api.patch("/resources/home", { sync_seconds: 10 });
  await until(async () => (await api.found("scheduled")).length === 1);
  await api.patch("/resources/home", { archived: true });
  await until(async () => (await interval()) === undefined);
});

test("a file dropped into a watched folder is analyzed unasked", async () => {
  const api = await service.tenant();
  await api.attach("filesystem", "home", { root: api.home }, { sync_seconds: null });
  await until(async () => (await api.get("/resources/home")).synced_at);
  await writeFiles(api.home, { "new/dropped.txt": "dropped" });
  await until(async () => (await api.found("dropped")).length === 1);
  await writeFiles(api.home, { "new/second.txt": "second" });
  await until(async () => (await api.found("second")).length === 1);
  expect(await pathsIn(api)).toEqual(["new/dropped.txt", "new/second.txt"]);
});

test("a file that was moved is found only where it is now", async () => {
  const api = await service.tenant();
  await syncFolder(api, { "in/a.txt": "traveller" });
  await settled(api);
  await rename(join(api.home, "in"), join(api.home, "out"));
  await api.sync("home");
  await settled(api);
  const { results } = await api.get("/search?q=traveller");
  expect(await Promise.all(results.map(({ feed_id }) => api.get(`/feeds/${feed_id}`)))).toMatchObject([
    { path: "out/a.txt" },
  ]);
});

test("keep records one file where it is, once, and a sync does not take a hidden one for gone", async () => {
  const api = await service.tenant();
  await writeFiles(api.home, { "docs/.kept.txt": "kept", "other.txt": "other" });
  await api.attach("filesystem", "home", { root: api.home, watch: false }, { sync_seconds: null });
  const kept = await api.post("/resources/home/keep", { path: "/docs/../.kept.txt" });
  expect(await api.outcome(kept)).toMatchObject({ analysis: { cause: "keep", status: "done" }, text: "kept" });
  expect(await api.post("/resources/home/keep", { path: "docs/.kept.txt" })).toEqual(kept);
  expect(await pathsIn(api)).toEqual(["docs/.kept.txt"]);
  expect((await api.call("POST", "/resources/home/keep", { path: "missing.txt" })).status).toBe(404);
  expect(await api.sync("home")).toMatchObject({ seen: 1, gone: 0 });
});

test("work that meets a closed gate ends as gated and loses nothing, and originals get their digests meanwhile", async () => {
  const api = await service.tenant();
  const gate = (gate, closed, resource?) => service.owner.put("/gates", { gate, closed, tenant: api.key, resource });
  await gate("analyze", true);
  const { analysis, feed } = await api.analyze("upload.txt", "held back");
  expect([analysis.status, String(await api.content(feed))]).toEqual(["gated", "held back"]);
  await syncFolder(api, { "a.txt": "alpha" });
  await gate("sync", true, "home");
  expect((await api.get("/gates")).closed).toEqual([
    { gate: "analyze", resource: null },
    { gate: "sync", resource: "home" },
  ]);
  expect([(await api.sync("home")).status, await api.found("alpha")]).toEqual(["gated", []]);

  // The job that hashes runs at each start, and then once a minute.
  await service.stop();
  await service.start();
  await until(async () => (await api.get("/feeds?resource=home")).feeds[0].digest);
  expect(await api.upload("copy.txt", "alpha")).toMatchObject({ duplicate: true, twin: "a.txt" });

  await gate("analyze", false);
  await gate("sync", false, "home");
  await api.sync("home");
  await settled(api);
  expect(await api.found("alpha")).toEqual(["a.txt"]);
});
