import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import sharp from "sharp";
import { ranIn } from "../support/client.ts";
import { useOcrGate } from "../support/ocr-gate.ts";
import { pdfOf, pictureOfText, PROSE, scanOf } from "../support/pages.ts";
import { until, useService } from "../support/service.ts";

const gate = useOcrGate();
const service = useService(gate.settings);
const PDF_STEPS = ["derived", "info", "metadata", "ocr", "outline", "placement", "text"];
const typed = (word) => pdfOf([{ typed: [word, ...PROSE] }]);

test("a scan becomes text, previews and a search hit with its page, and is not read twice", async () => {
  const api = await service.tenant();
  const first = await api.analyze("scan.pdf", await scanOf(2, "walrus"));
  expect(ranIn(first.analysis)).toEqual(PDF_STEPS);
  expect(first.text).toMatch(/Sheet number 1 walrus[^]*Sheet number 2 walrus/);
  expect(await sharp(await api.content(first.feed, "thumbnail")).metadata()).toMatchObject({ width: 320 });
  expect(await sharp(await api.content(first.feed, "hires")).metadata()).toMatchObject({ width: 1500 });
  expect((await api.get(`/search?q="number 2"`)).results).toMatchObject([{ feed_id: first.feed.id, page: 2 }]);

  gate.recount();
  const second = await api.again(first.feed);
  expect([ranIn(second.analysis), gate.count(), second.text]).toEqual([[], 0, first.text]);
  expect(second.analysis.log).toContain("ocr: cached");
  expect(second.analysis.steps.ocr.finished_at).toBe(first.analysis.steps.ocr.finished_at);
});

test("Temporal's history names each step, and holds nothing of the file", async () => {
  const api = await service.tenant();
  const { analysis, feed } = await api.analyze("narwhal.pdf", await scanOf(1, "narwhal"));
  const handle = service.temporal.workflow.getHandle(analysis.workflow_id);
  await handle.result();
  const history = JSON.stringify(await handle.fetchHistory());
  const payloads = [...history.matchAll(/"data":"([^"]*)"/g)].map(([, data]) => atob(data)).join();
  for (const name of PDF_STEPS) expect(payloads).toContain(`"activity_type":"${name}"`);
  expect(history).toContain('"activityType":{"name":"ocr"}');
  expect(history + payloads).not.toContain("narwhal");
  expect((await handle.describe()).typedSearchAttributes.getAll().map(({ value }) => value)).toEqual(
    expect.arrayContaining([api.key, String(feed.id), "upload", "application/pdf"]),
  );
});

test("a forced step runs again, with those that come after it", async () => {
  const api = await service.tenant();
  const { feed } = await api.analyze("typed.pdf", await typed("forced"));
  expect(ranIn((await api.again(feed, ["metadata"])).analysis)).toEqual(["metadata"]);
  expect(ranIn((await api.again(feed, ["text"])).analysis)).toEqual(["ocr", "outline", "text"]);
  expect((await api.get("/search?q=forced")).total).toBe(1);
  expect((await api.call("POST", `/feeds/${feed.id}/analyses`, { force: ["guess"] })).status).toBe(422);
});

test("a changed setting runs the step that depends on it, and its old files are deleted", async () => {
  const api = await service.tenant();
  const { feed } = await api.analyze("typed.pdf", await typed("resized"));
  for (const width of [100, 320]) {
    await api.patch("/settings", { thumbnail_width: width });
    const next = await api.again(feed);
    expect(ranIn(next.analysis)).toEqual(["derived"]);
    expect(await sharp(await api.content(next.feed, "thumbnail")).metadata()).toMatchObject({ width });
  }
  await until(async () => (await readdir(join(api.files, "../derived/0"))).length === 2);
});

test("new bytes run every step again", async () => {
  const api = await service.tenant();
  await api.analyze("typed.pdf", await typed("january"));
  const { analysis, text } = await api.analyze("typed.pdf", await typed("february"));
  expect(ranIn(analysis)).toEqual(PDF_STEPS);
  expect(text).toMatch(/^february/);
});

test("new bytes supersede an analysis that is still open, and nothing of the old ones is kept", async () => {
  const api = await service.tenant();
  const [old, fresh] = await Promise.all([scanOf(1, "outdated"), scanOf(1, "current")]);
  gate.close();
  const first = await api.upload("scan.pdf", old);
  await gate.reached();
  const second = await api.upload("scan.pdf", fresh);
  gate.open();

  expect(await api.ended(first)).toMatchObject({ status: "cancelled", error: "superseded by a newer analysis" });
  const { analysis, feed, text } = await api.outcome(second);
  expect([analysis.status, feed.id, ranIn(analysis)]).toEqual(["done", first.feed_id, PDF_STEPS]);
  expect(text).toContain("current");
  expect(await api.found("outdated")).toEqual([]);
  expect(await api.content(feed)).toEqual(fresh);
});

test("bytes that the tenant has had before reuse their steps, but get their own previews", async () => {
  const api = await service.tenant();
  const bytes = await typed("moved");
  await api.analyze("here.pdf", bytes);
  await api.analyze("here.pdf", await typed("replaced"));
  const { analysis } = await api.analyze("there.pdf", bytes);
  expect(ranIn(analysis)).toEqual(["derived", "placement"]);
  expect(await api.found("moved")).toEqual(["there.pdf"]);
});

test("a password is an error on the steps, which run again next time", async () => {
  const api = await service.tenant();
  const locked = await pdfOf([{ typed: PROSE }], (pdf) => pdf.encrypt({ userPassword: "a", ownerPassword: "b" }));
  const { analysis, feed } = await api.analyze("locked.pdf", locked);
  expect(analysis.status).toBe("done");
  expect(analysis.steps.text.error).toEqual({ kind: "unreadable", message: expect.stringContaining("password") });
  expect(await api.content(feed)).toEqual(locked);
  expect(ranIn((await api.again(feed)).analysis)).toEqual(expect.arrayContaining(["info", "text"]));
});

test("typed text is searchable while the scanned pages wait", async () => {
  const api = await service.tenant();
  const mixed = await pdfOf([{ typed: ["Early bird", ...PROSE] }, { scan: await pictureOfText(PROSE) }]);
  gate.close();
  const opened = await api.upload("mixed.pdf", mixed);
  await until(async () => (await api.found("early bird")).length === 1);
  expect((await api.get(`/analyses/${opened.analysis_id}`)).status).toBe("running");
  gate.open();
  await api.ended(opened);
});

test("a feed's details come from its steps, with embedded metadata last", async () => {
  const api = await service.tenant();
  const titled = await pdfOf([{ typed: PROSE }], (pdf) => pdf.setTitle("Mooring fees"));
  const { details } = (await api.analyze("titled.pdf", titled)).feed;
  expect(details.filter(({ value }) => value === "Mooring fees")).toEqual([
    { step: "info", label: "Title", value: "Mooring fees" },
  ]);
  expect([...new Set(details.map(({ step }) => step))]).toEqual(["info", "outline", "metadata"]);
});
