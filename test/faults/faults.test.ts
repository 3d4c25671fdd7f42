// A mixed load, under which every process is killed with -9 at seeded moments. `npm run test:faults` is the long run.
import { mkdtempSync } from "node:fs";
import { readdir, readFile, rm, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { Client, Connection } from "@temporalio/client";
import { execa } from "execa";
import fc from "fast-check";
import { READERS } from "../support/backends.ts";
import { writeFiles } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { useRclone } from "../support/rclone.ts";
import { useListening } from "../support/servers.ts";
import { until } from "../support/service.ts";
import { dropUpload, filesFor, fillable, persistently } from "./load.ts";
import { PARTS, startStack } from "./stack.ts";

const { FAULT_SEED = "1", FAULT_FILES = "15", FAULT_KILLS = "4" } = process.env;
const [seed, fileCount, killCount] = [FAULT_SEED, FAULT_FILES, FAULT_KILLS].map(Number);
const PATIENCE_MS = 240_000 + 30_000 * killCount + 2000 * fileCount;

/** An analysis tries its store for 15 seconds, so the longer spells fail some. A short run meets only the first. */
const FULL_MS = [2000, 25_000, 8000, 25_000];

const moment = fc.noBias(fc.record({ afterMs: fc.nat(2500), downMs: fc.nat(1500), stallMs: fc.nat(8000) }));
const kills = fc
  .sample(fc.shuffledSubarray(PARTS, { minLength: PARTS.length }), { seed, numRuns: killCount })
  .flat()
  .slice(0, killCount);
const moments = fc.sample(moment, { seed, numRuns: killCount });

const folder = mkdtempSync(join(tmpdir(), "xixo-faults-"));
const [openShare, listening] = [useRclone("webdav"), useListening()];
let stack, machine, share, store, uploaded, synced, failed;
const acknowledged = new Map();

const filesIn = async (root) =>
  (await readdir(root, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(root, join(parentPath, name)))
    .sort();

const count = async (rows) => Number((await stack.sql(`select count(*) from ${rows}`))[0].count);

async function everythingEnded() {
  while ((await count("analyses where workflow <> 'closed'")) + (await count("runs where finished_at is null")) > 0) {
    await sleep(500);
  }
}

beforeAll(async () => {
  let files;
  [stack, machine, share, files] = await Promise.all([
    startStack(folder),
    startModelServer({ callMs: 20 }),
    openShare(),
    filesFor(fileCount),
  ]);
  const { api } = stack;
  [uploaded, synced] = [true, false].map((isUpload) => files.filter((_, n) => n % 3 > 0 === isUpload));
  store = fillable(share.settings.url, FULL_MS);
  const url = share.settings.url.replace(/:\d+/, `:${await listening(store.server)}`);
  const root = join(folder, "home");
  await writeFiles(root, Object.fromEntries(synced.map(({ path, bytes }) => [path, bytes])));
  await api.attach(
    "webdav",
    "share",
    { ...share.settings, url, writable: true },
    { accepts: ["text/*"], default_storage: true, sync_seconds: null },
  );
  await api.attach("filesystem", "home", { root, watch: false }, { sync_seconds: null });
  await api.attach("openai-compatible", "models", { base_url: machine.url, models: READERS });
  await api.post("/resources/home/sync");

  const upload = async ({ path, bytes }) =>
    acknowledged.set(path, await persistently(() => api.tryUpload(path, bytes)));
  const troubles = Array.of<Promise<unknown>>();
  for (const [round, { afterMs, downMs, stallMs }] of moments.entries()) {
    const due = uploaded.filter((_, n) => n % killCount === round);
    // They are spread around the kill, so that some are in flight when it comes.
    troubles.push(...due.map((file, n) => sleep((1.2 * afterMs * (n + 1)) / due.length).then(() => upload(file))));
    troubles.push(
      sleep(Math.max(0, afterMs - 100 * (round % 2) - 1000 * ((round + 1) % 2))).then(() => dropUpload(api)),
    );
    if (round % 5 === 0) troubles.push(sleep(stallMs).then(machine.hold()));
    await sleep(afterMs);
    await stack.crash(kills[round], downMs);
  }
  await Promise.all(troubles);
  await everythingEnded();

  failed = (await api.get("/analyses?status=failed&limit=1000")).analyses;
  await api.post("/analyses/replay", { status: ["failed"] });
  await everythingEnded();
  const figures = { seed, files: fileCount, kills: killCount, feeds: await count("feeds where digest is not null") };
  const met = { analyses: await count("analyses"), model_calls: machine.calls.length, writes_refused: store.refused };
  if (process.env.FAULT_KILLS) console.log({ ...figures, ...met, failed_and_replayed: failed.length });
}, PATIENCE_MS);

afterAll(async () => {
  await stack?.stop();
  await rm(folder, { recursive: true, force: true });
}, 60_000);

test("every acknowledged upload is stored byte for byte, exactly once", async () => {
  const stores = { share: share.root, files: join(stack.data, "stores/1/files") };
  const isText = ({ path }) => /\.(txt|md|csv)$/.test(path);
  for (const [key, root] of Object.entries(stores)) {
    const expected = uploaded.filter((file) => isText(file) === (key === "share"));
    expect(await filesIn(root)).toEqual(expected.map(({ path }) => path).sort());
    for (const { path, bytes } of expected) {
      const { references } = await stack.api.get(`/feeds/${acknowledged.get(path).feed_id}`);
      expect(references[0]).toMatchObject({ role: "original", resource: key, path });
      expect([path, bytes.equals(await readFile(join(root, path)))]).toEqual([path, true]);
    }
  }
});

test("each file has one feed, and each attachment one", async () => {
  const files = [...uploaded, ...synced];
  expect(await count("feeds where type = 'xixo:file' and parent_id is null")).toBe(files.length);
  const attachments = files.flatMap(({ bytes }) => bytes.toString().match(/filename=part-/g) ?? []);
  expect(await count("feeds where parent_id is not null")).toBe(attachments.length);
});

test("only a full store failed an analysis, none was cancelled, and every feed ends read and summarized", async () => {
  expect(store.refused).toBeGreaterThan(0);
  expect(failed.filter(({ error }) => !/507|full|no room/.test(error))).toEqual([]);
  expect(await stack.sql("select id, status, error from analyses where status not in ('done', 'failed')")).toEqual([]);
  const lacking = await stack.sql(`
    select key from feeds, lateral (select * from analyses where feed_id = feeds.id order by id desc limit 1) as last
    where type = 'xixo:file' and (status <> 'done'
      or exists (select from analysis_steps join step_results on id = result_id where analysis_id = last.id and error is not null)
      or not exists (select from feed_steps where feed_id = feeds.id and name = 'summary'))`);
  expect(lacking).toEqual([]);
  expect((await stack.api.get("/search?q=reference")).total).toBe(await count("feeds where type = 'xixo:file'"));
  expect(await stack.sql("select status, seen from runs")).toEqual([{ status: "done", seen: synced.length }]);
});

test("no saved step or page ran twice", async () => {
  expect(
    await stack.sql("select name, digest from step_results where error is null group by 1, 2 having count(*) > 1"),
  ).toEqual([]);
  const pages = await stack.sql(`
    select feed_id, substring(line from 'page \\d+') from analysis_events join analyses on analyses.id = analysis_id
    where line like 'ocr: read page%' group by 1, 2 having count(*) > 1`);
  expect(pages).toEqual([]);
  const askedAgain = await stack.sql(`
    select turns.id from turns join analyses on analyses.id = analysis_id join feeds on feeds.id = analyses.feed_id
    join step_results as saved on saved.digest = feeds.digest and saved.name = step and saved.error is null
    where turns.started_at > saved.finished_at`);
  expect(askedAgain).toEqual([]);
});

test("no process of xixo's crashed or met a bug", () => {
  expect(stack.crashes()).toEqual([]);
  expect(stack.log().match(/.*"msg":"an? (activity|request) failed".*/g)).toBeNull();
});

test("no slot, workflow, staged file, temporary file or process is left over", async () => {
  expect(await count("analyses where slot is not null or machine is not null")).toBe(0);
  expect((await count("feeds where staged is not null")) + (await count("checkpoints"))).toBe(0);
  const connection = await Connection.connect({ address: stack.temporalAddress });
  const { workflow } = new Client({ connection });
  await until(async () => (await workflow.count("ExecutionStatus = 'Running'")).count === 0).finally(() =>
    connection.close(),
  );

  // What a killed API had half received is swept once it is ten minutes old.
  const staging = join(stack.data, "staging");
  for (const file of await filesIn(staging)) await utimes(join(staging, file), 0, 0);
  await stack.restart("worker");
  await until(async () => (await filesIn(staging)).length + (await count("discarded_files")) === 0);
  const made = await stack.sql(
    "select key || '/' || path as file from feed_references join resources on resources.id = resource_id where internal",
  );
  const kept = (await filesIn(join(stack.data, "stores/1"))).filter((file) => !file.startsWith("files/"));
  expect(kept).toEqual(made.map(({ file }) => file).sort());

  await stack.stop();
  stack = undefined;
  expect(await filesIn(join(folder, "data/scratch"))).toEqual([]);
  const inFolder = await execa("find", ["/proc", "-maxdepth", "2", "-name", "cwd", "-lname", `${folder}*`], {
    reject: false,
  });
  expect(inFolder.stdout).toBe("");
});
