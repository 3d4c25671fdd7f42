import { existsSync, mkdtempSync } from "node:fs";
import { readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterAll, expect, test } from "@jest/globals";
import getPort from "get-port";
import pg from "pg";
import { writeArchive } from "../../src/cli/archive.ts";
import { storesIn } from "../support/buckets.ts";
import { clientFor } from "../support/client.ts";
import { composed } from "../support/mail.ts";
import { useOcrGate } from "../support/ocr-gate.ts";
import { scanOf } from "../support/pages.ts";
import { useRclone } from "../support/rclone.ts";
import { runToEnd, runXixo, until, useService } from "../support/service.ts";

const open = useRclone("s3");
const gate = useOcrGate();
const shared = { XIXO_ALLOW_PRIVATE_FETCH: "true", ANALYSIS_PER_TENANT: "4" };
const service = useService({ ...shared, ...gate.settings });
const root = mkdtempSync(join(tmpdir(), "xixo-backups-"));
const [first, second] = [join(root, "first.tar.gz"), join(root, "second.tar.gz")];
const runs = Array.of<ReturnType<typeof runXixo>>();
afterAll(() => Promise.all(runs.map((run) => run.stop())).then(() => rm(root, { recursive: true })));

const succeeded = [0, expect.stringMatching(/^(Backed up|Restored) .*\n$/)];
const refused = (words) => [1, expect.stringMatching(words)];
const untilThereIs = (rows) => until(async () => (await service.sql(`select from ${rows}`)).length > 0);
const settled = (api) => until(async () => (await api.count("queued,running")) === 0);

/** Restores a backup and serves it, with the Temporal that the first service used. */
async function restored(file, settings) {
  expect(await runToEnd(settings, "restore", file)).toEqual(succeeded);
  const PORT = await getPort();
  runs.unshift(runXixo({ ...shared, ...settings, PORT, TEMPORAL_ADDRESS: process.env.TEST_TEMPORAL }));
  await runs[0].ready();
  return clientFor(`http://127.0.0.1:${PORT}`, await readFile(join(settings.XIXO_DATA_DIR, "token"), "utf8"));
}

/** Every file with its text and all its bytes, and what some searches find. */
async function catalogOf(api) {
  const files = {};
  for (const { id } of (await api.get("/feeds?type=xixo:file")).feeds) {
    const { key, mime, tags, children, references } = await api.get(`/feeds/${id}`);
    const contents = references.map(async ({ role }) => [
      role,
      (await api.content({ references }, role)).toString("base64"),
    ]);
    const text = await api.get(`/feeds/${id}/text`);
    files[key] = { id, mime, tags, children, text, ...Object.fromEntries(await Promise.all(contents)) };
  }
  return { files, found: await Promise.all(["settled", "staged", "attached", "draft", "far"].map(api.found)) };
}

let expected, inBucket, source, copy;

test("a backup of a busy service restores to the same feeds, search results and bytes, and finishes what was open", async () => {
  const api = service.owner;
  const bucket = await open();
  source = await open();
  await source.write({ "far.txt": "a file far away" });
  await api.attach("s3", "source", source.settings);
  await api.sync("source");
  await api.post("/addresses", { key: "/bills", prompt: "List the bills.", schedule: { every_seconds: 86_400 } });
  const { feed: scan } = await api.analyze("scans/größe.pdf", await scanOf(1, "settled"));
  await api.analyze("draft.txt", "the first draft");
  await api.call("DELETE", `/feeds/${(await api.analyze("forgotten.txt", "not to come back")).feed.id}`);
  await writeFile(join(service.folder, "stores/1/files/by hand.txt"), "not in the catalog");
  await untilThereIs("resources, addresses where scheduled_seconds > 0 and scheduled is not null");

  gate.close();
  gate.recount();
  const attachments = [{ filename: "attached.pdf", content: await scanOf(1, "attached") }];
  await api.upload("mail.eml", await composed({ subject: "Hello", text: "a covering note", attachments }));
  await api.upload("staged.pdf", await scanOf(1, "staged"));
  await gate.reached(2);

  // pg_dump waits for this table, just after the snapshot. Meanwhile files are placed, replaced and discarded.
  await service.sql("create table in_the_way ()");
  const blocker = new pg.Client(service.databaseUrl);
  await blocker.connect().then(() => blocker.query("begin; lock in_the_way"));
  const backingUp = runToEnd(service.environment(), "backup", first);
  await until(
    async () => (await service.sql("select from pg_locks where relation = 'in_the_way'::regclass")).length > 1,
  );
  gate.open();
  await Promise.all([api.again(scan, ["derived"]), api.analyze("draft.txt", "the second draft"), settled(api)]);
  await api.patch("/resources/source", { sync_seconds: 7200 });
  // The sweep has come by since the previews were discarded.
  await untilThereIs("resources where scheduled_seconds = 7200");
  expect(existsSync(first)).toBe(false);
  await blocker.end();
  expect(await backingUp).toEqual(succeeded);
  expect([await readdir(root), (await stat(first)).mode & 0o777]).toEqual([["first.tar.gz"], 0o600]);
  expected = await catalogOf(api);
  expect(expected.found).toEqual([
    ["größe.pdf"],
    ["staged.pdf"],
    expect.arrayContaining(["attached.pdf"]),
    ["draft.txt"],
    ["far.txt"],
  ]);
  await until(async () => (await service.sql("select from discarded_files")).length === 0);
  await service.stop();

  // Into a new Postgres server, and from the disk into a bucket.
  inBucket = { XIXO_DATA_DIR: join(root, "in a bucket"), ...storesIn(bucket) };
  copy = await restored(first, inBucket);
  await settled(copy);
  expect(await copy.count("failed,cancelled")).toBe(0);
  expect(await catalogOf(copy)).toEqual(expected);
  expect(await readFile(join(bucket.root, "stores/1/files/by hand.txt"), "utf8")).toBe("not in the catalog");
  expect(await copy.sync("source")).toMatchObject({ status: "done", changed: 0 });
  expect(await copy.sync("files")).toMatchObject({ status: "done", changed: 1 });
  expect(existsSync(join(bucket.root, "stores/1/files/forgotten.txt"))).toBe(true);

  const instance = (await copy.get("/analyses")).analyses[0].workflow_id.split("-").at(-1);
  const [{ id }] = await service.sql("select id from resources where key = 'source'");
  const intervalOf = (name) =>
    service.temporal.schedule
      .getHandle(`${name}-${instance}`)
      .describe()
      .then(
        ({ spec }) => spec.intervals?.[0].every,
        () => undefined,
      );
  await until(() => intervalOf("address-1"));
  expect([await intervalOf(`sync-resource-${id}`), await intervalOf("address-1")]).toEqual([3_600_000, 86_400_000]);
  expected = await settled(copy).then(() => catalogOf(copy));
});

test("a stopped service is backed up from its bucket, and restored to a disk and a database of a plain user", async () => {
  source.down();
  const { run_id } = await copy.post("/resources/source/sync");
  await runs[0].stop();
  source.up();
  expect(await runToEnd(inBucket, "backup", second)).toEqual(succeeded);
  await service.sql("create role keeper login createrole password 'p@ss word'");
  await service.sql("grant xixo_tenant to keeper");
  await service.sql("create database kept owner keeper");
  const DATABASE_URL = service.databaseUrl.replace(/\/\/.*@(.*)\/\w+$/, "//keeper:p%40ss%20word@$1/kept");
  const api = await restored(second, { XIXO_DATA_DIR: join(root, "on a disk"), DATABASE_URL });
  expect(await catalogOf(api)).toEqual(expected);
  expect(await api.get(`/runs/${run_id}?wait=150`)).toMatchObject({ status: "done", seen: 1 });
});

test("what would lose data is refused, and leaves nothing behind", async () => {
  const [flipped, newer] = [join(root, "flipped"), join(root, "newer")];
  const bytes = await readFile(first);
  bytes[bytes.indexOf("the second draft")] ^= 1;
  await writeFile(flipped, bytes);
  const about = { migrations: ["9999-later.sql"], postgres: 15, instance: "", taken_at: "", secret_key: "" };
  const members = Readable.from([{ name: "xixo.json", content: JSON.stringify(about) }]);
  await writeArchive(newer, members, new AbortController().signal);

  const into = (name) => ({ XIXO_DATA_DIR: join(root, name), DATABASE_URL: service.databaseUrl });
  const outcomes = await Promise.all([
    runToEnd(into("a"), "restore", flipped),
    runToEnd(into("b"), "restore", newer),
    runToEnd(into("c"), "restore", first),
    runToEnd(service.environment(), "restore", first),
    runToEnd({ ...service.environment(), ...storesIn(await open()), PORT: await getPort() }, "serve"),
  ]);
  expect(outcomes).toEqual([
    refused(/flipped is damaged/),
    refused(/^The backup is from a newer release/),
    refused(/^The database is not empty/),
    refused(/is not empty. Set XIXO_DATA_DIR/),
    refused(/^This database has xixo's own stores in the folder .* not found in the bucket/),
  ]);
  expect([existsSync(join(root, "a")), await readdir(join(root, "c"))]).toEqual([false, []]);
});
