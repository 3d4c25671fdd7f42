import { appendFile, mkdir, readFile, rename, rm, symlink, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { notes, settled, syncFolder, writeFiles } from "../support/folders.ts";
import { useService } from "../support/service.ts";

const service = useService();

const pathsIn = async (api) => (await api.get("/feeds")).feeds.map(({ path }) => path).sort();
const goneIn = async (api) =>
  (await api.get("/feeds")).feeds.filter(({ references }) => references[0].gone).map(({ path }) => path);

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

  test("takes an empty folder for an outage, marks nothing gone, and runs once at a time", async () => {
    const api = await service.tenant();
    await syncFolder(api, { "a.txt": "alpha" });
    await settled(api);
    await rm(join(api.home, "a.txt"));
    const started = await Promise.all([1, 2, 3].map(() => api.post("/resources/home/sync")));
    expect(new Set(started.map(({ run_id }) => run_id)).size).toBe(1);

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
