import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { execa } from "execa";
import { useOcrGate } from "../support/ocr-gate.ts";
import { scanOf } from "../support/pages.ts";
import { until, useService } from "../support/service.ts";

const gate = useOcrGate();
const service = useService(gate.settings);

async function temporal(...args) {
  const { TEST_TEMPORAL = "", XIXO_TEMPORAL_BIN = "temporal", PATH = "" } = process.env;
  const env = { PATH: `${PATH}:.tools` };
  return (await execa(XIXO_TEMPORAL_BIN, [...args, "--address", TEST_TEMPORAL], { env })).stdout;
}
const reset = ({ workflow_id }, type) =>
  temporal("workflow", "reset", "--workflow-id", workflow_id, "--type", type, "--reason", "The store is back.");

test("analyses that failed while their store was away are found and reset from Temporal's CLI, and repeat no step", async () => {
  const api = await service.tenant();
  await writeFile(join(api.home, "marker"), "");
  await api.attach(
    "filesystem",
    "disk",
    { root: api.home, writable: true, watch: false },
    { default_storage: true, sync_seconds: null },
  );
  await rename(api.home, `${api.home}-away`);
  const scans = await Promise.all(["first", "last", "overtaken"].map((word) => scanOf(1, word)));
  const [first, last, overtaken] = await Promise.all(scans.map((scan, n) => api.analyze(`${n}.pdf`, scan)));
  expect([first, last, overtaken].map(({ analysis }) => analysis.status)).toEqual(["failed", "failed", "failed"]);

  const filter = `XixoTenant = '${api.key}' AND XixoContentType = 'application/pdf' AND ExecutionStatus = 'Failed'`;
  await until(async () => (await service.temporal.workflow.count(filter)).count === 3);
  const described = await service.temporal.workflow.getHandle(first.analysis.workflow_id).describe();
  expect(await described.staticSummary()).toBe(`Feed ${first.feed.id} (application/pdf), cause upload`);

  await rename(`${api.home}-away`, api.home);
  await api.again(overtaken.feed);
  gate.recount();
  await Promise.all([
    reset(overtaken.analysis, "FirstWorkflowTask"),
    reset(first.analysis, "FirstWorkflowTask"),
    reset(last.analysis, "LastWorkflowTask"),
  ]);
  for (const [n, { analysis: before }] of [first, last].entries()) {
    await until(async () => (await api.get(`/analyses/${before.id}`)).status === "done");
    const { analysis, feed } = await api.outcome({ analysis_id: before.id });
    expect(analysis).toMatchObject({ error: null, log: expect.arrayContaining(["started again from Temporal"]) });
    expect(analysis.steps).toMatchObject({ ...before.steps, placement: { result: { resource: "disk" } } });
    expect(await api.content(feed)).toEqual(scans[n]);
    expect(await service.temporal.workflow.getHandle(before.workflow_id).result()).toBe("done");
  }
  await expect(service.temporal.workflow.getHandle(overtaken.analysis.workflow_id).result()).rejects.toThrow("failed");
  expect([gate.count(), await api.count("failed")]).toEqual([0, 1]);
});

test("a reset after the file has changed reads the new bytes", async () => {
  const api = await service.tenant();
  const { analysis, feed } = await api.analyze("note.txt", "before");
  await rm(join(api.files, "note.txt"));
  await writeFile(join(api.files, "note.txt"), "afterwards");
  await reset(analysis, "FirstWorkflowTask");
  await until(async () => (await api.get(`/feeds/${feed.id}/text`)) === "afterwards");
  expect((await api.ended({ analysis_id: analysis.id })).status).toBe("done");
});

test("a graceful stop that outlasts a feed's timeout cancels nothing", async () => {
  const api = await service.tenant();
  const { feed } = await api.analyze("scan.pdf", await scanOf(1, "patience"));
  await api.put(`/feeds/${feed.id}/timeout`, { seconds: 60 });
  // Below what the API allows, so that the workflow's own timer comes due while the service is down.
  await service.sql("update feeds set timeout_seconds = 8 where id = $1", feed.id);
  gate.recount();
  gate.close();
  const opened = await api.post(`/feeds/${feed.id}/analyses`, { force: ["ocr"] });
  await gate.reached();
  expect(await service.stop()).toBe(0);

  await service.sql("update instance set alive_at = alive_at - interval '1 hour'");
  await service.sql("update analyses set deadline_at = deadline_at - interval '1 hour' where status = 'running'");
  await service.start();
  await until(async () =>
    (
      await service.temporal.workflow
        .getHandle((await api.get(`/analyses/${opened.analysis_id}`)).workflow_id)
        .fetchHistory()
    ).events?.some((event) => event.timerFiredEventAttributes),
  );
  gate.open();
  expect((await api.outcome(opened)).analysis).toMatchObject({ status: "done", steps: { ocr: { cached: false } } });
});
