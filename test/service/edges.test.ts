import { copyFile, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { ALLOW_LOOPBACK, withBackend } from "../support/backends.ts";
import { settled, syncFolder, writeFiles } from "../support/folders.ts";
import { composed } from "../support/mail.ts";
import { SUMMARY } from "../support/model-server.ts";
import { useOcrGate } from "../support/ocr-gate.ts";
import { scanOf } from "../support/pages.ts";
import { until, useService } from "../support/service.ts";

const gate = useOcrGate();
const UI = "http://127.0.0.1:8233";
const service = useService({
  ...ALLOW_LOOPBACK,
  ...gate.settings,
  ANALYSIS_PER_TENANT: "1",
  XIXO_TEMPORAL_UI_URL: `${UI}/`,
});

const tagsOf = async (api, { id }) => (await api.get(`/feeds/${id}`)).tags;
const counted = async (api, query = "") =>
  (await api.get(`/tags${query}`)).tags.map(({ name, count }) => [name, count]);
const feedAt = async (api, path) => (await api.get("/feeds")).feeds.find((feed) => feed.path === path);
const statusOf = async (api, ...call) => (await api.call(...call)).status;
const filesIn = async (folder) =>
  (await readdir(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ name }) => name);

test("tags that a person renamed, merged or took off stay so, whatever a model says next", async () => {
  const { api, machine } = await withBackend(service);
  const saying = (...tags) => (machine.answer = () => JSON.stringify({ ...SUMMARY, tags }));
  saying("boats", "tides", "rubbish");
  const [{ feed: one }, { feed: two }] = await Promise.all([
    api.analyze("one.txt", "first"),
    api.analyze("two.txt", "second"),
  ]);
  await api.post(`/feeds/${one.id}/tags`, { tags: ["boats", "Sea_Craft", "a/b"] });
  expect(await counted(api, "?limit=2&after=2")).toEqual([
    ["tides", 2],
    ["a/b", 1],
  ]);

  await api.call("DELETE", `/feeds/${two.id}/tags/tides`);
  expect(await api.patch("/tags/Tides", { name: "Currents" })).toMatchObject({ name: "currents", count: 1 });
  await api.patch("/tags/boats", { name: "yachts" });
  expect(await api.patch("/tags/yachts", { name: "sea craft" })).toMatchObject({ name: "sea craft", count: 2 });
  await api.post("/tags/a%2Fb/merge", { into: "sea craft" });
  expect((await api.call("DELETE", "/tags/rubbish")).body).toEqual({ untagged: 2 });
  await until(async () => (await api.found("craft")).length === 2 && (await api.found("rubbish")).length === 0);

  saying("yacht", "tides", "rubbish", "knots");
  expect((await api.again(two, ["summary"])).feed.tags).toEqual(["knots", "sea craft"]);
  expect(await counted(api)).toEqual([
    ["sea craft", 2],
    ["currents", 1],
    ["knots", 1],
  ]);
  expect(await counted(api, "?q=CRA")).toEqual([["sea craft", 2]]);
  await api.post(`/feeds/${two.id}/tags`, { tags: ["boats", "rubbish"] });
  expect(await tagsOf(api, two)).toEqual(["boats", "knots", "rubbish", "sea craft"]);

  expect(await statusOf(api, "PATCH", "/tags/knots", { name: " _ " })).toBe(422);
  expect(await statusOf(api, "POST", "/tags/knots/merge", { into: "nothing" })).toBe(404);
  expect(await statusOf(await service.tenant(), "DELETE", "/tags/knots")).toBe(404);
});

test("search follows a rename that touches more feeds than a request waits for", async () => {
  const api = await service.tenant();
  await service.sql(
    `with tag as (insert into feeds (tenant_id, type, key) values ($1, 'xixo:tag', 'before') returning id),
      made as (insert into feeds (tenant_id, type, key) select $1, 'xixo:file', n::text from generate_series(1, 130) n returning id)
    insert into edges select $1, made.id, tag.id, '' from made, tag`,
    api.id,
  );
  await api.patch("/tags/before", { name: "afterwards" });
  await until(async () => (await api.get("/search?q=afterwards")).total === 130);
  expect((await api.get("/search?q=before")).total).toBe(0);
});

test("what a person gave a file follows it when it moves, whichever end is noticed first", async () => {
  const api = await service.tenant();
  await syncFolder(api, { "a.txt": "alpha", "b.txt": "beta" });
  await settled(api);
  const [a, b] = [await feedAt(api, "a.txt"), await feedAt(api, "b.txt")];
  await api.post(`/feeds/${a.id}/tags`, { tags: ["precious"] });
  await api.post(`/feeds/${b.id}/connections`, { feeds: [a.id] });
  await api.patch(`/feeds/${a.id}`, { title: "Heirloom" });

  await copyFile(join(api.home, "b.txt"), join(api.home, "copied.txt"));
  await rm(join(api.home, "a.txt"));
  await api.sync("home");
  await until(async () => (await feedAt(api, "copied.txt")).analysis_id);
  await rename(join(api.home, "b.txt"), join(api.home, ".b"));
  await writeFiles(api.home, { "moved/a.txt": "alpha" });
  await api.sync("home");

  const [moved, copied] = [await feedAt(api, "moved/a.txt"), await feedAt(api, "copied.txt")];
  const connected = async ({ id }) =>
    (await api.get(`/feeds?type=file&connected_to=${id}`)).feeds.map(({ path }) => path);
  await until(async () => (await connected(moved)).join() === "copied.txt");
  expect(await api.get(`/feeds/${moved.id}`)).toMatchObject({ title: "Heirloom", tags: ["precious"] });
  expect(await counted(api)).toEqual([["precious", 1]]);
  await until(async () => (await api.get("/search?q=precious")).results.some(({ feed_id }) => feed_id === moved.id));

  await api.call("DELETE", `/feeds/${copied.id}/connections/${moved.id}`);
  expect(await connected(moved)).toEqual([]);
});

test("the attachments of a mail that moves are found once, with what a person gave them", async () => {
  const api = await service.tenant();
  const inner = await composed({ subject: "Inner", attachments: [{ filename: "deed.txt", content: "freehold" }] });
  const attachments = [
    { filename: "inner.eml", content: inner, contentType: "message/rfc822" },
    { filename: "plain.txt", content: "untouched" },
  ];
  await syncFolder(api, { "inbox/mail.eml": await composed({ subject: "Outer", attachments }) });
  await settled(api);
  const idsOf = async (query) => (await api.get(`/search?q=${query}`)).results.map(({ feed_id }) => feed_id);
  const [old] = await idsOf("freehold");
  await api.post(`/feeds/${old}/tags`, { tags: ["precious"] });

  await rename(join(api.home, "inbox"), join(api.home, "archive"));
  await api.sync("home");
  await settled(api);
  const [heir, ...others] = await idsOf("freehold");
  expect([heir === old, others]).toEqual([false, []]);
  await until(async () => (await idsOf("precious")).includes(heir));
  expect(await counted(api)).toEqual([["precious", 1]]);
  expect(await api.found("untouched")).toEqual(["plain.txt"]);
});

test("forgetting deletes what xixo made and no original, and a sync leaves the file alone until it changes", async () => {
  const api = await service.tenant();
  const attachments = [
    { filename: "quote.txt", content: "doubloons" },
    { filename: "own.txt", content: "unshared" },
  ];
  const bytes = await composed({ subject: "Papers", text: "Enclosed.", attachments });
  await syncFolder(api, { "mail.eml": bytes, "twin.txt": "doubloons" });
  await settled(api);
  const [mail, twin] = [await feedAt(api, "mail.eml"), await feedAt(api, "twin.txt")];
  await api.post(`/feeds/${mail.id}/tags`, { tags: ["papers"] });
  const [{ id: contentType }] = (await api.get("/feeds?type=mime")).feeds;
  expect(await statusOf(api, "DELETE", `/feeds/${mail.children[0].id}`)).toBe(422);
  expect(await statusOf(api, "DELETE", `/feeds/${contentType}`)).toBe(422);
  expect(await statusOf(await service.tenant(), "DELETE", `/feeds/${mail.id}`)).toBe(404);

  expect(await statusOf(api, "DELETE", `/feeds/${mail.id}`)).toBe(200);
  expect([await api.found("doubloons"), await api.found("unshared"), await counted(api)]).toEqual([
    ["twin.txt"],
    [],
    [],
  ]);
  expect(await service.sql("select distinct digest from step_results where tenant_id = $1", api.id)).toEqual([
    { digest: twin.digest },
  ]);
  await until(async () => (await filesIn(join(api.files, ".."))).length === 0);
  expect(await readFile(join(api.home, "mail.eml"))).toEqual(bytes);

  await api.call("DELETE", `/feeds/${twin.id}`);
  expect(await api.sync("home")).toMatchObject({ status: "done", changed: 0 });
  expect((await api.get("/feeds")).total).toBe(0);
  expect((await api.outcome(await api.post("/resources/home/keep", { path: "twin.txt" }))).text).toBe("doubloons");
  await writeFile(join(api.home, "mail.eml"), await composed({ subject: "Changed", text: "Anew." }));
  expect(await api.sync("home")).toMatchObject({ changed: 1 });
  await settled(api);
});

test("forgetting an upload that is being read stops it, deletes its staged bytes and frees its slot", async () => {
  const api = await service.tenant();
  gate.close();
  const scan = await api.upload("scan.pdf", await scanOf(["Harbour dues"]));
  await gate.reached();
  const { workflow_id, workflow_url } = await api.get(`/analyses/${scan.analysis_id}`);
  expect(workflow_url).toBe(`${UI}/namespaces/default/workflows/${workflow_id}`);
  const sync = await syncFolder(api, { "next.txt": "next" });
  expect(sync.workflow_url).toBe(`${UI}/namespaces/default/workflows/${sync.workflow_id}`);
  expect(await api.get("/activity")).toEqual({
    ...{ reading: { queued: 1, running: 1 }, lanes: [], at_work: [] },
    syncs: [{ run_id: sync.id, resource: "home", status: "done", seen: 1, changed: 1, unread: 1 }],
  });

  await api.call("DELETE", `/feeds/${scan.feed_id}`);
  await settled(api);
  expect(await api.found("next")).toEqual(["next.txt"]);
  const handle = service.temporal.workflow.getHandle(workflow_id);
  await until(async () => (await handle.describe()).status.name === "CANCELLED");
  await until(async () => (await filesIn(join(api.files, ".."))).length === 0);
  expect(await filesIn(join(service.folder, "staging"))).toEqual([]);
});

test("failures are grouped by cause, and one call replays a group in the model's lane", async () => {
  const { api, machine } = await withBackend(service);
  machine.answer = () => "Not JSON at all.";
  const empty = await api.analyze("empty.txt", "");
  await syncFolder(api, { "a.txt": "alpha", "b.txt": "beta" });
  await settled(api);
  // Or the service would try them again by itself.
  await service.sql("delete from missed where tenant_id = $1", api.id);
  await rm(join(api.files, "empty.txt"));
  await api.again(empty.feed);

  const { failures } = await api.get("/failures");
  expect(failures).toMatchObject([
    { step: "summary", kind: "model", count: 2 },
    { step: null, kind: "failed", message: "The file is gone from its store.", count: 1 },
  ]);
  const listed = async (filter) => (await api.get(`/analyses?${new URLSearchParams(filter)}`)).total;
  for (const { filter, count } of failures) expect(await listed(filter)).toBe(count);
  for (const filter of [{}, { current: true }, { step: "summary" }]) {
    expect(await statusOf(api, "POST", "/analyses/replay", filter)).toBe(422);
  }
  const stranger = await service.tenant();
  expect(await stranger.post("/analyses/replay", failures[0].filter)).toEqual({ queued: 0 });

  machine.answer = () => undefined;
  const release = machine.hold();
  expect(await api.post("/analyses/replay", failures[0].filter)).toEqual({ queued: 2 });
  expect(await api.post("/analyses/replay", { failed_step: "summary", current: false })).toEqual({ queued: 0 });
  await until(async () =>
    (await api.get("/activity")).lanes.some(({ queued, running }) => queued === 1 && running === 1),
  );
  expect(await api.get("/activity")).toMatchObject({
    lanes: [{ backend: "models", model: "large", lane: 13 }],
    at_work: [{ backend: "models", model: "large", step: "summary" }],
  });
  expect(await stranger.get("/activity")).toEqual({
    reading: { queued: 0, running: 0 },
    lanes: [],
    at_work: [],
    syncs: [],
  });
  release();
  await settled(api);
  expect(await listed({ cause: "manual", status: "done" })).toBe(2);
  expect(await listed({ failed_step: "summary", current: "true" })).toBe(0);
  expect((await api.get("/failures")).failures).toMatchObject([{ step: null }]);
});
