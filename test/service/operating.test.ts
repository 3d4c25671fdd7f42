import { once } from "node:events";
import { readdir, rm } from "node:fs/promises";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { sql } from "kysely";
import { openCatalog } from "../../src/catalog/database.ts";
import { getFeed, hasBytes } from "../../src/catalog/feeds.ts";
import { foldMeasurements } from "../../src/catalog/measurements.ts";
import { prune } from "../../src/catalog/pruning.ts";
import { savedSteps } from "../../src/catalog/steps.ts";
import { ALLOW_LOOPBACK, withBackend } from "../support/backends.ts";
import { clientFor, ranIn } from "../support/client.ts";
import { settled, syncFolder } from "../support/folders.ts";
import { composed } from "../support/mail.ts";
import { failure } from "../support/model-server.ts";
import { until, useService } from "../support/service.ts";

const service = useService({ ...ALLOW_LOOPBACK, XIXO_LOG_LEVEL: "debug" });
const catalog = openCatalog(service.databaseUrl);
afterAll(() => catalog.asOwner.destroy());

async function scrape() {
  const lines = (await service.owner.get("/metrics")).match(/^xixo_.*/gm);
  return Object.fromEntries(lines.map((line) => [line.replace(/ \S+$/, ""), Number(line.split(" ").at(-1))]));
}
const counters = async () =>
  Object.entries(await scrape()).filter(([name]) => /^\w+_(total|sum|count|bucket)\b/.test(name));
const idsIn = async (table, api) =>
  (await service.sql(`select id from ${table} where tenant_id = $1 order by id`, api.id)).map(({ id }) => Number(id));
const closed = () => until(async () => !(await service.sql("select from analyses where workflow <> 'closed'")).length);

async function age(api, days) {
  await closed();
  const times = { analyses: "finished_at", step_results: "finished_at", runs: "finished_at", feeds: "changed_at" };
  for (const [table, time] of Object.entries({ ...times, checkpoints: "saved_at" }))
    await service.sql(`update ${table} set ${time} = ${time} - interval '${days} days' where tenant_id = $1`, api.id);
}

/** One whole pass, by two workers at once. */
async function pruned() {
  await service.sql("update prunings set due_at = now(), after = 0");
  await until(async () => {
    await Promise.all([prune(catalog, 30), prune(catalog, 30)]);
    return (await service.sql("select from prunings where due_at <= now()")).length === 0;
  });
}

test("metrics show the queue, steps, failures and model loads, to an operator only", async () => {
  const { api, machine } = await withBackend(service);
  const { origin } = new URL(machine.url);
  const release = machine.hold();
  await Promise.all([api.upload("a.txt", "First."), api.upload("b.txt", "Second.")]);
  await until(async () => (await scrape())[`xixo_queue_depth{lane="1",queue="${origin}"}`] === 1);
  expect(await scrape()).toMatchObject({ xixo_staged_files: 2, xixo_staged_bytes: 13 });
  release();
  await settled(api);
  await api.analyze("mail.eml", await composed({ subject: "Fees", text: "Pay by March." }));
  await api.analyze("empty.txt", "");
  machine.answer = () => failure(500, "out of memory");
  await api.analyze("c.txt", "Third.");

  const of = (model) => `{model="${model}",machine="${origin}"}`;
  const metrics = await scrape();
  expect(metrics).toMatchObject({
    'xixo_analyses_ended_total{cause="upload",status="done"}': 5,
    'xixo_analyses_open{status="queued"}': 0,
    'xixo_step_duration_seconds_count{step="summary"}': 3,
    'xixo_step_duration_seconds_bucket{step="summary",le="3600"}': 3,
    'xixo_step_duration_seconds_bucket{step="summary",le="+Inf"}': 3,
    'xixo_step_failures_total{kind="unreadable",step="text"}': 1,
    'xixo_step_failures_total{kind="model",step="summary"}': 1,
    [`xixo_model_call_duration_seconds_count${of("large")}`]: 2,
    [`xixo_model_loads_total${of("large")}`]: 1,
    [`xixo_model_loads_total${of("small")}`]: 1,
    [`xixo_model_failures_total${of("large")}`]: machine.calls.length - 3,
    xixo_staged_bytes: 0,
  });
  expect((await api.call("GET", "/metrics")).status).toBe(403);
  await api.patch("/resources/models", { archived: true });
  await service.sql("delete from missed");
  await closed();
});

test("a time on a bucket's bound is in that bucket, and folding changes no figure", async () => {
  await service.sql(`select measure('step_duration_seconds', '{"step": "timed"}', make_interval(secs => seconds))
    from unnest('{0, 1, 1, 1.001, 4000}'::float8[]) as seconds`);
  const before = await counters();
  const upTo = (le) => Object.fromEntries(before)[`xixo_step_duration_seconds_bucket{step="timed",le="${le}"}`];
  expect([0.01, 0.5, 1, 2.5, 3600, "+Inf"].map(upTo)).toEqual([1, 1, 3, 4, 4, 5]);
  await Promise.all([foldMeasurements(catalog), foldMeasurements(catalog)]);
  expect(await counters()).toEqual(before);
  expect(await service.sql("select from measurements where labels ->> 'step' = 'timed'")).toHaveLength(4);
});

test("the log tells of failures by id, and holds no content, name, URL or secret", async () => {
  const MARK = "zq7marker";
  const answer = ({ prompt, headers }) => failure(400, `${headers.authorization} ${prompt}`);
  const { api, machine } = await withBackend(service, { api_key: MARK }, { answer });
  await api.analyze(`${MARK}/${MARK}.pdf`, `%PDF-1.7\n${MARK}`);
  const { feed } = await api.analyze(`${MARK}.txt`, `${MARK} says`);
  await api.patch("/resources/models", { archived: true });
  await rm(join(api.files, `${MARK}.txt`));
  const { analysis } = await api.again(feed);
  await machine.sleep();
  const { run_id } = await api.post("/fetches", { url: `${machine.url}/${MARK}?key=${MARK}` });
  expect((await api.get(`/runs/${run_id}?wait=100`)).status).toBe("failed");
  await api.found(MARK);
  await api.call("DELETE", `/feeds/${feed.id}/tags/${MARK}`);
  await api.call("GET", `/${MARK}`);
  await api.call("POST", "/notes", `{"body": ${MARK}`);
  await clientFor(api.url, MARK).call("GET", "/feeds");

  await until(() => /an analysis failed/.test(service.log()) && /"status":401/.test(service.log()));
  const lines = service.log().match(/^\{.*/gm) ?? [];
  expect(lines.map((line) => JSON.parse(line)).filter(({ level }) => level === 30)).toMatchObject([
    { msg: "an analysis failed", tenantId: Number(api.id), analysisId: analysis.id },
    { msg: "a run failed", runId: run_id, kind: "fetch" },
  ]);
  expect(service.log()).toContain('"method":"DELETE","route":"/feeds/:id/tags/:tag"');
  expect(lines.filter((line) => line.includes(MARK) || line.includes(api.token))).toEqual([]);
});

describe("pruning", () => {
  test("keeps recent history, then only what stands for a feed, which loses no text and repeats no step", async () => {
    const api = await service.tenant();
    await api.analyze("diary.txt", "monday");
    const { feed } = await api.analyze("diary.txt", "tuesday");
    await api.again(feed, ["text"]);
    const { analysis } = await api.again(feed, ["text"]);
    const later = `insert into analyses (tenant_id, feed_id, cause, lane, status, workflow, finished_at)
      values ($1, $2, $3, 1, $4, 'closed', now())`;
    const endings = ["edge done", "edge done", "manual cancelled", "manual cancelled"];
    for (const ending of endings) await service.sql(later, api.id, feed.id, ...ending.split(" "));
    await service.sql(
      `insert into checkpoints (tenant_id, digest, name, basis, part, result)
       select tenant_id, digest, name, '', 1, '[]'::json from feeds, unnest('{text,ocr}'::text[]) as name
       where id = $2 union all select $1::bigint, 'of bytes that are gone', 'ocr', '', 1, '[]'`,
      api.id,
      feed.id,
    );
    await service.sql("update checkpoints set saved_at = now() - interval '1 hour'");
    const all = await idsIn("analyses", api);

    await age(api, 29);
    const counted = await counters();
    await pruned();
    expect([await idsIn("analyses", api), (await idsIn("checkpoints", api)).length]).toEqual([all, 3]);

    await age(api, 2);
    await pruned();
    await pruned();
    expect(await idsIn("analyses", api)).toEqual([analysis.id, all[5], all[7]]);
    expect(await service.sql("select text from sections where tenant_id = $1", api.id)).toEqual([{ text: "tuesday" }]);
    expect(await service.sql("select name from checkpoints")).toEqual([{ name: "ocr" }]);
    expect((await api.get(`/analyses/${analysis.id}`)).steps.text.result).toEqual(analysis.steps.text.result);
    expect(await counters()).toEqual(counted);
    const again = await api.again(feed);
    expect([again.text, ranIn(again.analysis), await api.found("tuesday")]).toEqual(["tuesday", [], ["diary.txt"]]);
  });

  test("passes over a result that an analysis is looking at", async () => {
    const api = await service.tenant();
    const { feed } = await api.analyze("twice.txt", "read twice");
    await api.again(feed, ["text"]);
    await age(api, 31);
    await catalog.asTenant(Number(api.id), async (tx) => {
      const [file] = [await getFeed(tx, feed.id)].filter(hasBytes);
      const seen = await savedSteps(tx, file);
      await pruned();
      await pruned();
      expect(await savedSteps(tx, file)).toEqual(seen);
      expect((await sql`select from sections`.execute(tx)).rows).toHaveLength(2);
    });
    await pruned();
    expect(await idsIn("sections", api)).toHaveLength(1);
  });

  test("keeps a hundred syncs that found nothing, those that found something, and in the end the last", async () => {
    const api = await service.tenant();
    const first = await syncFolder(api, { "new.txt": "new" });
    await service.sql(
      `insert into runs (tenant_id, kind, resource_id, status, finished_at)
       select tenant_id, kind, resource_id, status, now() from runs, generate_series(1, 1200) where id = $1`,
      first.id,
    );
    const all = await idsIn("runs", api);
    await pruned();
    expect(await idsIn("runs", api)).toEqual([first.id, ...all.slice(-100)]);
    await age(api, 31);
    await pruned();
    expect(await idsIn("runs", api)).toEqual(all.slice(-1));
  });

  test("drops the model calls that quote a forgotten feed", async () => {
    const { api } = await withBackend(service, { models: { transcription: "ears" } });
    const { feed } = await api.analyze("safe.txt", "The combination is 4711.");
    await api.patch("/resources/models", { settings: { models: { agent: "large" } } });
    const asked = await api.post("/asks", { question: "Which combination?" });
    const quotes = async () => {
      await closed();
      await pruned();
      return JSON.stringify((await api.ended(asked)).turns).includes("4711");
    };
    expect(await quotes()).toBe(true);
    await service.sql("delete from feeds where id = $1", feed.id);
    expect(await quotes()).toBe(false);
  });
});

describe("a limit", () => {
  const CAPS = { XIXO_REQUESTS_PER_MINUTE: "150", XIXO_UPLOADS_AT_ONCE: "1", XIXO_WAITS_AT_ONCE: "1" };
  const FORM = { "content-type": "multipart/form-data; boundary=b" };
  const part = (name) => `--b\r\nContent-Disposition: form-data; name=${name}\r\n\r\n`;
  const FILE = part('"file"; filename="a.txt"');
  const refusal = ({ status, headers, body }) => [status, body.error.code, Number(headers.get("retry-after")) > 0];

  /** Sends the start of a body, and not its end. */
  function begin(api, path, headers, start) {
    const sending = request(api.url + path, {
      ...{ method: "POST", agent: false },
      headers: { authorization: `Bearer ${api.token}`, connection: "keep-alive", ...headers },
    });
    sending.on("error", () => undefined).write(start);
    const answer = once(sending, "response").then(async ([reply]) => ({
      status: reply.statusCode,
      ...Object(await json(reply)),
    }));
    return { sending, answer };
  }

  beforeAll(async () => {
    await service.stop();
    await service.start({ ...CAPS, XIXO_BODY_SECONDS: "5", XIXO_MAX_UPLOAD_MB: "1" });
  });

  test("on rate holds for one token, and failed sign-ins lock no good token out", async () => {
    const api = await service.tenant();
    const { token } = await api.post("/tokens", { name: "second", scopes: ["xixo:catalog:read"] });
    async function refused(length, tokenOf) {
      const replies = Array.from({ length }, (_, n) => clientFor(api.url, tokenOf(n)).call("GET", "/feeds/0"));
      return (await Promise.all(replies)).filter(({ status }) => status === 429).map(refusal);
    }
    expect(await refused(151, () => token)).toEqual([[429, "too_many_requests", true]]);
    expect(await refused(25, () => "revoked")).toEqual([]);
    expect(await refused(20, (n) => `wrong-${n}`)).toEqual([[429, "too_many_sign_ins", true]]);
    expect((await api.get("/feeds")).total).toBe(0);
  });

  test("on waits holds for one tenant, until a stream is closed", async () => {
    const [api, other] = await Promise.all([service.tenant(), service.tenant()]);
    const stream = await fetch(`${api.url}/events`, { headers: { authorization: `Bearer ${api.token}` } });
    const wait = (client, seconds) => client.call("GET", `/runs/999999?wait=${seconds}`);
    expect(refusal(await wait(api, 5))).toEqual([429, "too_many_waits", true]);
    expect([(await wait(api, 0)).status, (await wait(other, 5)).status]).toEqual([404, 404]);
    await stream.body?.cancel();
    await until(async () => (await wait(api, 5)).status === 404);
  });

  test("on time cuts off JSON and fields but not a file, which holds its place among the uploads", async () => {
    const [api, other] = await Promise.all([service.tenant(), service.tenant()]);
    const file = begin(api, "/uploads", FORM, `${FILE}slow `);
    const slow = [begin(api, "/notes", {}, '{"body": "'), begin(other, "/uploads", FORM, `${part("path")}endless`)];
    for (const { answer } of slow) expect(await answer).toMatchObject({ status: 408, error: { code: "too_slow" } });
    expect(refusal(await api.tryUpload("b.txt", "second"))).toEqual([429, "too_many_uploads", true]);
    file.sending.end("but sure\r\n--b--\r\n");
    expect((await api.outcome(await file.answer)).text).toBe("slow but sure");
    expect((await other.tryUpload("b.txt", "second")).status).toBe(202);
  });

  test("on size is answered before the body has ended, and leaves nothing staged", async () => {
    const megabytes = (count) => "x".repeat(count * 1024 * 1024);
    const declared = { "content-length": 10 ** 10 };
    for (const [path, headers, start] of [
      ["/uploads", { ...FORM, ...declared }, FILE],
      ["/notes", declared, "{"],
      ["/uploads", FORM, FILE + megabytes(3)],
      ["/uploads", FORM, part("path") + megabytes(3)],
      ["/notes", {}, `{"body": "${megabytes(9)}`],
    ]) {
      const { sending, answer } = begin(await service.tenant(), path, headers, start);
      expect(await answer).toMatchObject({ status: 413, error: { code: "too_large" } });
      sending.destroy();
    }
    await closed();
    const staging = await readdir(join(service.folder, "staging"), { recursive: true, withFileTypes: true });
    expect(staging.filter((entry) => entry.isFile() && entry.name.length === 36)).toEqual([]);
  });
});
