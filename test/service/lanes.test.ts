import { expect, test } from "@jest/globals";
import sharp from "sharp";
import { ALLOW_LOOPBACK, READERS, withBackend } from "../support/backends.ts";
import { notes, settled, syncFolder } from "../support/folders.ts";
import { composed } from "../support/mail.ts";
import { toolCall } from "../support/model-server.ts";
import { until, useService } from "../support/service.ts";

const service = useService(ALLOW_LOOPBACK);

const inLanes = async ({ id }) =>
  (await service.sql("select from analyses where tenant_id = $1 and machine is not null", id)).length;
const nameIn = ({ prompt }) => /File name: (.*)|"path":"(.*?)"/.exec(prompt)?.slice(1).join("");

/** Waits until Temporal has queued the call of each of a tenant's analyses that waits for a model. */
async function queued(api, count) {
  await until(async () => (await inLanes(api)) === count);
  for (const { workflow_id } of (await api.get("/analyses?status=queued&limit=1000")).analyses) {
    const handle = service.temporal.workflow.getHandle(workflow_id);
    await until(async () => (await handle.describe()).raw.pendingActivities?.length);
  }
}

test("a mixed folder is searchable while its summaries wait, and then loads each model once", async () => {
  const { api, machine } = await withBackend(service);
  const files = {};
  for (let n = 0; n < 8; n++) {
    const create = { width: 8, height: 8 + n, channels: 3 as const, background: "red" };
    files[`${n}.png`] = await sharp({ create }).png().toBuffer();
    files[`${n}.txt`] = `parcel ${n}`;
    files[`${n}.eml`] = await composed({ subject: `parcel ${n}`, text: "Sent." });
  }
  const release = machine.hold();
  await syncFolder(api, files);
  await queued(api, 24);
  expect((await api.get("/search?q=parcel")).total).toBe(16);

  release();
  await settled(api);
  expect(machine.calls.map(({ model }) => model)).toEqual(
    ["eyes", "small", "large"].flatMap((model) => Array(8).fill(model)),
  );
  expect([await api.count("done"), machine.mostAtOnce]).toEqual([24, 1]);
});

test("an upload, its attachment and its agent's turns all go before a backlog, which never comes between them", async () => {
  const { api, machine } = await withBackend(service, { models: { ...READERS, agent: "small" } });
  machine.answer = ({ kind, turn }) =>
    kind === "agent" && turn < 3 ? [toolCall("search", { query: "x" })] : undefined;
  const release = machine.hold();
  await syncFolder(api, notes(10, "bulk"));
  await queued(api, 10);
  await api.upload(
    "urgent.eml",
    await composed({ text: "Now.", attachments: [{ filename: "attached.txt", content: "Also." }] }),
  );
  await queued(api, 12);

  release();
  await settled(api);
  const order = machine.calls.map(nameIn).map((name) => name.replace(/-\d+/, ""));
  expect(order.slice(1, 6).sort()).toEqual(["attached.txt", ...Array(4).fill("urgent.eml")]);
  expect([order[0], ...order.slice(6)]).toEqual(Array(10).fill("bulk.txt"));
});

test("analyzing a feed by hand takes it out of the backlog", async () => {
  const { api, machine } = await withBackend(service);
  const release = machine.hold();
  await syncFolder(api, notes(4, "bulk"));
  await queued(api, 4);
  const [last] = (await api.get("/analyses?status=queued")).analyses;
  const opened = await api.post(`/analyses/${last.id}/replay`);
  await queued(api, 4);
  release();
  const { analysis, feed } = await api.outcome(opened);
  expect([analysis.cause, nameIn(machine.calls[1])]).toEqual(["manual", feed.key]);
  await settled(api);
});

test("tenants that share a machine take turns in a lane", async () => {
  const { api, machine } = await withBackend(service, {}, { callMs: 50 });
  const second = await service.tenant();
  await second.attach("openai-compatible", "models", { base_url: machine.url, models: READERS });
  const release = machine.hold();
  await syncFolder(api, notes(24, "first"));
  await queued(api, 24);
  await syncFolder(second, notes(4, "second"));
  await queued(second, 4);

  release();
  await Promise.all([settled(api), settled(second)]);
  expect(machine.calls.findLastIndex((call) => nameIn(call).startsWith("second"))).toBeLessThan(12);
});

test("a backlog that outlasts the queue deadline while it moves loses no analysis, and never passes the cap", async () => {
  const api = await service.tenant();
  await syncFolder(api, notes(30, "patient"));
  // As if they had been queued for that long already.
  await until(async () => (await api.count("done")) > 0);
  await service.sql("update analyses set deadline_at = now() where tenant_id = $1 and slot = 'wanted'", api.id);
  await settled(api);
  const { analyses } = await api.get("/analyses");
  expect(analyses.map(({ status }) => status)).toEqual(Array(30).fill("done"));
  const runningAt = (time) =>
    analyses.filter(({ started_at, finished_at }) => started_at <= time && time < finished_at);
  expect(Math.max(...analyses.map(({ started_at }) => runningAt(started_at).length))).toBeLessThanOrEqual(2);
});

test("a mailbox's messages are all searchable while the first waits for its summary", async () => {
  const { api, machine } = await withBackend(service);
  const messages = Array.from(
    { length: 53 },
    (_, n) => `From ines Tue Mar  5 09:30:00 2024\nSubject: Crate ${n}\n\nSent.\n`,
  );
  const release = machine.hold();
  const opened = await api.upload("mail.mbox", messages.join("\n"));
  await until(async () => (await api.get("/search?q=sent")).total === 53);
  await api.post(`/analyses/${opened.analysis_id}/cancel`);
  await settled(api);
  release();
  expect(await api.count("cancelled")).toBe(54);
});

test("two worker processes keep to a machine's concurrency, and one takes over from the other", async () => {
  const { api, machine } = await withBackend(service, { concurrency: 2 }, { callMs: 100 });
  const worker = await service.startWorker();
  const release = machine.hold();
  await syncFolder(api, notes(8, "shared"));
  await queued(api, 8);
  expect(machine.atOnce).toBe(2);

  await service.stop();
  release();
  await until(
    async () =>
      (await service.sql("select from analyses where tenant_id = $1 and status = 'done'", api.id)).length === 8,
  );
  expect([machine.mostAtOnce, await worker.stop()]).toEqual([2, 0]);
});
