// The shape of docker-compose.yml, in plain processes: an API without a worker, and workers that share no folder with it.
import { existsSync, mkdtempSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import proto from "@temporalio/proto";
import getPort from "get-port";
import { openCatalog } from "../../src/catalog/database.ts";
import { migrate, migrationsOf } from "../../src/catalog/migrate.ts";
import { storesIn } from "../support/buckets.ts";
import { composed } from "../support/mail.ts";
import { useOcrGate } from "../support/ocr-gate.ts";
import { scanOf } from "../support/pages.ts";
import { useRclone } from "../support/rclone.ts";
import { runToEnd, until, useService } from "../support/service.ts";
import { useTemporalFront } from "../support/temporal-front.ts";

const open = useRclone("s3");
const hosted = useTemporalFront();
const gates = [useOcrGate(), useOcrGate()];
const hosts = mkdtempSync(join(tmpdir(), "xixo-hosts-"));
const newFolder = () => ({ XIXO_DATA_DIR: mkdtempSync(join(hosts, "data-")) });
const settings = { XIXO_SECRET_KEY: "the key that every host has", XIXO_ALLOW_PRIVATE_FETCH: "true" };
let bucket;
beforeAll(async () => void Object.assign(settings, storesIn((bucket = await open()))));
const service = useService(settings, ["--no-worker"]);
afterAll(() => rm(hosts, { recursive: true, force: true, maxRetries: 3 }));

const run = async (command, changes) =>
  runToEnd({ ...service.environment(), ...newFolder(), PORT: await getPort(), ...changes }, command);
const refused = (words) => [1, expect.stringMatching(words)];

let survivor;

test("two workers finish one sync between them, and killing one for good loses nothing", async () => {
  const api = await service.tenant();
  const attachments = [{ filename: "inner.txt", content: "an attached otter" }];
  const mail = await composed({ subject: "Hello", text: "a covering note", attachments });
  const uploaded = await api.upload("mail.eml", mail);
  const source = await open();
  const texts = Array.from({ length: 8 }, (_, n) => [`${n}.txt`, `walrus number ${n}`]);
  await source.write({ ...Object.fromEntries(texts), "0-scan.pdf": await scanOf(1, "survivor") });

  gates.forEach((gate) => gate.close());
  const workers = await Promise.all(
    gates.map((gate, n) => service.startWorker({ ...newFolder(), ...gate.settings, ...(n === 0 && hosted) })),
  );
  await api.attach("s3", "source", source.settings);
  expect(await api.sync("source")).toMatchObject({ status: "done", seen: 9 });

  // The one that is reading the scan dies with its slot, and with whatever else it has in hand.
  await until(() => gates.some((gate) => gate.count() > 0));
  const doomed = gates.findIndex((gate) => gate.count() > 0);
  await workers[doomed].stop("SIGKILL");
  survivor = workers[1 - doomed];
  gates.forEach((gate) => gate.open());
  await until(async () => (await service.sql("select from analyses where workflow <> 'closed'")).length === 0);

  const { analyses } = await api.get("/analyses");
  expect(analyses.map(({ status }) => status)).toEqual(Array(11).fill("done"));
  expect([(await api.found("walrus")).length, await api.found("survivor")]).toEqual([8, ["0-scan.pdf"]]);
  expect(await service.sql("select from analyses where slot is not null")).toEqual([]);
  expect(await service.sql("select name from step_results group by name, digest having count(*) > 1")).toEqual([]);
  const identities = new Set();
  for (const { workflow_id } of analyses.filter(({ cause }) => cause === "sync")) {
    const { events } = await service.temporal.workflow.getHandle(workflow_id).fetchHistory();
    for (const event of events ?? []) identities.add(event.workflowTaskStartedEventAttributes?.identity?.split("@")[0]);
  }
  expect([...identities]).toEqual(expect.arrayContaining(workers.map(({ child }) => String(child.pid))));

  // The API serves what the workers stored, and the bucket alone holds it.
  const { feed } = await api.outcome(uploaded);
  const [{ feed_id }] = (await api.get("/search?q=survivor")).results;
  expect(await api.content(feed)).toEqual(mail);
  expect(String(await api.content(await api.get(`/feeds/${feed.children[0].id}`)))).toBe("an attached otter");
  expect((await api.content(await api.get(`/feeds/${feed_id}`), "thumbnail")).toString("hex", 0, 2)).toBe("ffd8");
  expect((await readdir(join(bucket.root, "stores", api.id))).sort()).toEqual(["children", "derived", "files"]);
  const folders = [service.folder, ...(await readdir(hosts)).map((name) => join(hosts, name))];
  expect(folders.filter((folder) => existsSync(join(folder, "stores")))).toEqual([]);
});

test("a process that would lose files or secrets is refused, and told what to set", async () => {
  const outcomes = await Promise.all([
    run("worker", { XIXO_SECRET_KEY: "" }),
    run("serve", { XIXO_SECRET_KEY: "another key, just as long" }),
    run("worker", { XIXO_STAGING_SERVICE: "disk" }),
    run("serve", { XIXO_STORES_PREFIX: "elsewhere" }),
  ]);
  expect(outcomes).toEqual([
    refused(/^This is not the secret key.*Set XIXO_SECRET_KEY/),
    refused(/^This is not the secret key.*XIXO_SECRET_KEY_LOST/),
    refused(/^This database has staged files in the bucket.*not found in the folder.*XIXO_STAGING/),
    refused(/^This database has xixo's own stores in the bucket.*elsewhere.*`xixo backup`/),
  ]);
});

test("a Temporal that will not have us, or lacks what we need, is named with the cure", async () => {
  const workflowExecutionRetentionPeriod = proto.google.protobuf.Duration.fromObject({ seconds: 86_400 });
  await service.temporal.workflowService.registerNamespace({ namespace: "bare", workflowExecutionRetentionPeriod });
  const outcomes = await Promise.all([
    run("worker", { ...hosted, TEMPORAL_API_KEY: "not the key" }),
    run("worker", { ...hosted, TEMPORAL_NAMESPACE: "bare" }),
  ]);
  expect(outcomes).toEqual([
    refused(/^Cannot use Temporal.*UNAUTHENTICATED/),
    refused(/search-attribute create --namespace bare --name XixoTenant --type Keyword/),
  ]);
});

test("migrations that start together run once, and a newer release's stops every older process", async () => {
  await service.sql("create database migrating");
  const catalogs = [1, 2, 3].map(() => openCatalog(service.databaseUrl.replace(/\w+$/, "migrating")));
  await Promise.all(catalogs.map(migrate));
  expect(await migrationsOf(catalogs[0])).toEqual(await readdir("migrations"));
  await Promise.all(catalogs.map(({ asOwner }) => asOwner.destroy()));

  await service.sql("insert into kysely_migration values ('9999-later.sql', '2099-01-01T00:00:00.000Z')");
  const newer = refused(/^The database is from a newer release of xixo, with the migration 9999-later.sql/m);
  expect(await run("serve", {})).toEqual(newer);
  expect([await survivor.exited, survivor.stderr]).toEqual(newer);
});
