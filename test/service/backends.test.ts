import { describe, expect, test } from "@jest/globals";
import { ALLOW_LOOPBACK, READERS, withBackend } from "../support/backends.ts";
import { notes, settled, syncFolder } from "../support/folders.ts";
import { failure, startModelServer, SUMMARY } from "../support/model-server.ts";
import { made } from "../support/recordings.ts";
import { until, useService } from "../support/service.ts";

const own = await startModelServer();
const service = useService({
  ...ALLOW_LOOPBACK,
  XIXO_MODEL_URL: new URL(own.url).origin,
  XIXO_MODEL: "small",
  XIXO_MODEL_KEY: "k-1",
});

const summarized = async (api) => (await api.get("/feeds")).feeds.filter(({ summary }) => summary).length;

test("the environment gives the first tenant a default backend, and no other tenant", async () => {
  expect(await service.owner.get("/resources/environment")).toMatchObject({
    default_backend: true,
    settings: { models: { fast: "small", smart: "small", agent: "small" } },
  });
  expect((await service.owner.analyze("a.txt", "ours")).feed.summary).toBe(SUMMARY.summary);
  expect(own.calls[0].headers.authorization).toBe("Bearer k-1");
  expect((await service.owner.call("PATCH", "/resources/environment", { settings: { timeout: 1 } })).status).toBe(422);

  const { analysis } = await (await service.tenant()).analyze("a.txt", "theirs");
  expect([analysis.status, analysis.turns]).toEqual(["done", []]);
});

test("a backend's key is encrypted, is never shown, and does not follow it to another address", async () => {
  const answer = ({ headers }) => failure(401, `Bad key ${headers.authorization}`);
  const { api, machine } = await withBackend(service, { api_key: "sk-secret" }, { answer });
  const { analysis } = await api.analyze("a.txt", "text");
  expect(machine.calls[0].headers.authorization).toBe("Bearer sk-secret");
  expect(analysis.steps.summary.error.message).toMatch(/answered 401 Bad key Bearer …$/);
  expect(
    JSON.stringify([analysis, await api.get("/resources"), await service.sql("select * from resources")]),
  ).not.toContain("sk-secret");

  const other = await startModelServer();
  await api.patch("/resources/models", { settings: { base_url: other.url } });
  await until(() => other.calls.length > 0);
  expect(other.calls[0].headers.authorization).toBeUndefined();
});

test("a check says what is wrong, and the default backend serves a role first", async () => {
  const { api, machine } = await withBackend(service);
  expect(await api.post("/resources/models/check")).toMatchObject({ away: false, problem: null });
  const second = await startModelServer();
  const attached = await api.attach("openai-compatible", "a-second", {
    base_url: second.url,
    models: { smart: "huge" },
  });
  expect(attached).toMatchObject({
    default_backend: false,
    problem: expect.stringMatching(/^It does not list huge\./),
  });

  await api.analyze("1.txt", "one");
  await api.patch("/resources/a-second", { default_backend: true });
  await api.analyze("2.txt", "two");
  expect([machine.calls.length, second.calls.length]).toEqual([1, 1]);
  await machine.sleep();
  expect(await api.post("/resources/models/check")).toMatchObject({
    away: true,
    problem: expect.stringContaining("did not answer"),
  });
});

describe("no file is lost to a backend", () => {
  test("that is away, and what was missed is made unasked when it returns", async () => {
    const { api, machine } = await withBackend(service, { models: { ...READERS, agent: "large" } });
    await machine.sleep();
    const { analysis, feed } = await api.analyze("a.txt", "while it sleeps");
    expect(analysis).toMatchObject({
      status: "done",
      steps: { summary: { error: { kind: "model" } }, placement: { result: { by: "default" } } },
    });
    expect(String(await api.content(feed))).toBe("while it sleeps");
    await syncFolder(api, notes(3, "synced"));
    await settled(api);
    expect((await api.get("/analyses?failed_step=summary")).total).toBe(4);

    await machine.wake();
    await until(async () => (await summarized(api)) === 4);
    await settled(api);
    expect([machine.calls.length, await service.sql("select from missed where tenant_id = $1", api.id)]).toEqual([
      4,
      [],
    ]);
  });

  test("that is busy for a while", async () => {
    const replies = [failure(503, "Loading model"), failure(429, "Slow down")];
    const { api } = await withBackend(service, {}, { answer: () => replies.shift() });
    expect((await api.analyze("a.txt", "patience")).feed.summary).toBe(SUMMARY.summary);
  });

  test("that is slower than its timeout, which the step names", async () => {
    const { api } = await withBackend(service, { timeout: 0.2 }, { callMs: 1000 });
    const { analysis } = await api.analyze("a.txt", "slowly");
    expect([analysis.status, analysis.steps.summary.error.message]).toEqual([
      "done",
      expect.stringContaining("timeout"),
    ]);
    await api.patch("/resources/models", { settings: { timeout: 30 } });
    await until(async () => (await summarized(api)) === 1);
  });

  test.each([
    ["prose", "I cannot help with that.", /not in the form/],
    ["nothing", "", /empty/],
    ["the wrong JSON", '{"summary": 7}', /not in the form/],
    ["a web page", { status: 200, body: "<html>" }, /not JSON/],
    ["an empty object", { status: 200, body: {} }, /empty/],
    ["a proxy's timeout", failure(504, "Gateway Timeout"), /answered 504/],
    ["an error", failure(500, "out of memory"), /answered 500 out of memory/],
  ])("that answers with %s", async (_, said, why) => {
    const { api, machine } = await withBackend(service, {}, { answer: () => said });
    const { analysis, feed } = await api.analyze("a.txt", "nonsense");
    expect([analysis.status, analysis.steps.summary.error.message]).toEqual(["done", expect.stringMatching(why)]);
    expect([feed.summary, feed.references.length, (await api.get("/resources/models")).away]).toEqual([null, 1, false]);

    machine.answer = () => undefined;

    expect((await api.again(feed)).feed.summary).toBe(SUMMARY.summary);
  });

  test("that is archived while analyses wait for it", async () => {
    const { api, machine } = await withBackend(service);
    const release = machine.hold();
    await syncFolder(api, notes(3, "waiting"));
    await until(() => machine.calls.length > 0);
    await api.patch("/resources/models", { archived: true });
    release();
    await settled(api);
    expect([await api.count("done"), machine.calls.length]).toEqual([3, 1]);
  });
});

test("Stop ends a call, and a timeout that a person set is kept to", async () => {
  const { api, machine } = await withBackend(service);
  machine.hold();
  const opened = await api.upload("a.txt", "endless");
  await until(() => machine.atOnce === 1);
  expect((await api.get(`/analyses/${opened.analysis_id}`)).status).toBe("running");
  await api.post(`/analyses/${opened.analysis_id}/cancel`);
  await until(() => machine.atOnce === 0);

  await service.sql("update feeds set timeout_seconds = 3 where id = $1", opened.feed_id);
  const { analysis, feed } = await api.again({ id: opened.feed_id });
  expect([analysis.status, analysis.error, feed.references.length]).toEqual(["cancelled", "deadline passed", 1]);
});

test("killing the worker repeats only the call that was in flight", async () => {
  const { api, machine } = await withBackend(service);
  let release;
  machine.answer = () => {
    if (machine.calls.length === 2) release = machine.hold();
  };
  const opened = await api.upload(
    "silent film.mp4",
    await made("a.mp4", ["testsrc=d=32:r=1:s=64x48"], "-pix_fmt yuv420p"),
  );
  await until(() => machine.calls.length === 3);
  await service.stop("SIGKILL");
  release();
  await service.start();

  expect((await api.ended(opened)).steps.scenes.result).toHaveLength(4);
  const frames = machine.calls.map(({ images }) => images[0]);
  expect(frames.map((frame) => frames.indexOf(frame))).toEqual([0, 1, 2, 2, 4, 5]);
});
