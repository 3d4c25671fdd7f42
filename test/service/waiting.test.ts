import { describe, expect, test } from "@jest/globals";
import { ranIn } from "../support/client.ts";
import { useOcrGate } from "../support/ocr-gate.ts";
import { scanOf } from "../support/pages.ts";
import { until, useService } from "../support/service.ts";

const QUEUE_SECONDS = 15;
const gate = useOcrGate();
const service = useService({
  ...gate.settings,
  ANALYSIS_PER_TENANT: "1",
  XIXO_RUN_DEADLINE_HOURS: String(QUEUE_SECONDS / 3600),
});

/** A tenant whose one slot is held by a scan, until the gate opens. */
async function busyTenant() {
  const [api, scan] = await Promise.all([service.tenant(), scanOf(1, "patience")]);
  gate.close();
  const slow = await api.upload("slow.pdf", scan);
  await gate.reached();
  return { api, scan, slow, show: ({ analysis_id }) => api.get(`/analyses/${analysis_id}`) };
}

describe("the cap", () => {
  test("queues a tenant's analyses in order, and holds up no other tenant", async () => {
    const { api, slow, show } = await busyTenant();
    const waiting = [await api.upload("1.txt", "one"), await api.upload("2.txt", "two")];
    expect((await (await service.tenant()).analyze("free.txt", "free")).analysis.status).toBe("done");
    expect(await Promise.all(waiting.map(show))).toMatchObject([{ status: "queued" }, { status: "queued" }]);

    gate.open();
    const ended = await Promise.all([slow, ...waiting].map(api.ended));
    expect(ended.map(({ status }) => status)).toEqual(["done", "done", "done"]);
    const times = ended.flatMap(({ started_at, finished_at }) => [started_at, finished_at]);
    expect(times).toEqual(times.toSorted());
  });

  test("lets a feed have one open analysis", async () => {
    const { api, slow } = await busyTenant();
    expect(await api.post(`/feeds/${slow.feed_id}/analyses`)).toEqual({ analysis_id: slow.analysis_id });
    gate.open();
    await api.ended(slow);
  });
});

describe("Stop", () => {
  test("stores the file, frees the slot, and keeps the finished steps for next time", async () => {
    const { api, scan, slow, show } = await busyTenant();
    await until(async () => Object.keys((await show(slow)).steps).length === 5);
    expect(await api.post(`/analyses/${slow.analysis_id}/cancel`)).toEqual({ cancelled: true });
    expect(await api.post(`/analyses/${slow.analysis_id}/cancel`)).toEqual({ cancelled: false });

    const { analysis, feed } = await api.outcome(slow);
    expect([analysis.status, feed.analysis_id]).toEqual(["cancelled", null]);
    expect(await api.content(feed)).toEqual(scan);
    gate.open();
    expect(ranIn((await api.again(feed)).analysis)).toEqual(["ocr"]);
  });

  test("stores a file that was still queued", async () => {
    const { api, slow } = await busyTenant();
    const queued = await api.upload("queued.txt", "never read");
    await api.post(`/analyses/${queued.analysis_id}/cancel`);
    const { analysis, feed } = await api.outcome(queued);
    expect([analysis.status, ranIn(analysis)]).toEqual(["cancelled", ["placement"]]);
    expect(String(await api.content(feed))).toBe("never read");
    gate.open();
    await api.ended(slow);
  });

  test.each(["cancel", "terminate"])("in Temporal, by %s, ends the analysis and stores its file", async (how) => {
    const { api, scan, slow, show } = await busyTenant();
    await service.temporal.workflow.getHandle((await show(slow)).workflow_id)[how]();
    const { analysis, feed } = await api.outcome(slow);
    expect(analysis.status).toBe("cancelled");
    expect(await api.content(feed)).toEqual(scan);
    expect((await api.analyze("next.txt", "next")).analysis.status).toBe("done");
  });
});

describe("a deadline", () => {
  test("cancels an analysis that is still queued, but not one that has started", async () => {
    const { api, slow, show } = await busyTenant();
    const { analysis, feed } = await api.analyze("late.txt", "too late");
    expect(analysis).toMatchObject({ status: "cancelled", error: "deadline passed", started_at: null });
    expect(Date.parse(analysis.finished_at)).toBeGreaterThanOrEqual(Date.parse(analysis.deadline_at));
    expect(String(await api.content(feed))).toBe("too late");

    const running = await show(slow);
    expect(running.status).toBe("running");
    expect(Date.parse(running.deadline_at) - Date.parse(running.started_at)).toBeGreaterThan(599_000);
    gate.open();
    await api.ended(slow);
  });

  test("cancels an analysis that runs past its feed's timeout", async () => {
    const api = await service.tenant();
    const { feed } = await api.analyze("timed.pdf", await scanOf(1, "timed"));
    expect((await api.call("PUT", `/feeds/${feed.id}/timeout`, { seconds: 59 })).status).toBe(422);
    expect((await api.put(`/feeds/${feed.id}/timeout`, { seconds: 60 })).timeout_seconds).toBe(60);
    // Below what the API allows, so that the test need not wait a minute.
    await service.sql("update feeds set timeout_seconds = 2 where id = $1", feed.id);

    gate.close();
    const { analysis, text } = await api.again(feed, ["ocr"]);
    expect(analysis).toMatchObject({ status: "cancelled", error: "deadline passed" });
    expect(Date.parse(analysis.deadline_at) - Date.parse(analysis.started_at)).toBeCloseTo(2000, -2);
    expect(text).toContain("timed");
  });
});
