import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { useOcrGate } from "../support/ocr-gate.ts";
import { scanOf } from "../support/pages.ts";
import { useService } from "../support/service.ts";

const gate = useOcrGate();
const service = useService(gate.settings);

test("new bytes at a path return to its feed and its place", async () => {
  const api = await service.tenant();
  const first = await api.analyze("plan.txt", "sail north");
  const second = await api.analyze("plan.txt", "sail south");
  expect(second.feed.id).toBe(first.feed.id);
  expect(second.analysis.steps.placement.result).toMatchObject({ by: "return", resource: "files", path: "plan.txt" });
  expect(await readdir(api.files)).toEqual(["plan.txt"]);
  expect(await readFile(join(api.files, "plan.txt"), "utf8")).toBe("sail south");
  expect([await api.found("north"), await api.found("south")]).toEqual([[], ["plan.txt"]]);
});

test("a file that xixo did not write is never replaced", async () => {
  const api = await service.tenant();
  const first = await api.analyze("edited.txt", "first");
  await writeFile(join(api.files, "edited.txt"), "by hand");
  await api.again(first.feed);
  await writeFile(join(api.files, "foreign.txt"), "by hand");

  for (const stem of ["edited", "foreign"]) {
    const { feed } = await api.analyze(`${stem}.txt`, `uploaded as ${stem}`);
    expect(feed.references).toMatchObject([{ path: `${stem}-${feed.id}.txt` }]);
    expect(String(await api.content(feed))).toBe(`uploaded as ${stem}`);
    expect(await readFile(join(api.files, `${stem}.txt`), "utf8")).toBe("by hand");
  }
});

test("a path that another feed's file has taken gets the feed's id", async () => {
  const api = await service.tenant();
  await mkdir(join(api.files, "a.txt"), { recursive: true });
  const first = await api.analyze("a.txt", "first");
  const taken = first.feed.references[0].path;
  const second = await api.analyze(taken, "second");
  expect(second.feed.references[0].path).toBe(`a-${first.feed.id}-${second.feed.id}.txt`);
  expect([String(await api.content(first.feed)), String(await api.content(second.feed))]).toEqual(["first", "second"]);
});

test("a file whose folder's name is another file's is stored all the same", async () => {
  const api = await service.tenant();
  await api.analyze("bills", "a file");
  const { feed } = await api.analyze("bills/water.txt", "in a folder");
  expect(String(await api.content(feed))).toBe("in a folder");
});

test("a file with nowhere to go fails its analysis and its workflow, and is stored by a replay", async () => {
  const api = await service.tenant();
  const scan = await scanOf(1, "nowhere");
  gate.close();
  const opened = await api.upload("scan.pdf", scan);
  await api.patch("/resources/files", { archived: true });
  gate.open();

  const failed = await api.ended(opened);
  expect(failed).toMatchObject({ status: "failed", steps: { placement: { error: { kind: "nowhere" } } } });
  expect(failed.error).toMatch(/^No active store accepts application\/pdf/);
  await expect(service.temporal.workflow.getHandle(failed.workflow_id).result()).rejects.toThrow("failed");
  expect(await api.found("nowhere")).toEqual(["scan.pdf"]);

  await api.patch("/resources/files", { archived: false });
  const { analysis, feed } = await api.outcome(await api.post(`/analyses/${failed.id}/replay`));
  expect(analysis).toMatchObject({ status: "done", cause: "manual", steps: { ocr: { cached: true } } });
  expect(await api.content(feed)).toEqual(scan);
});

test("an unreachable store is tried five times, and the file waits for the next analysis", async () => {
  const api = await service.tenant();
  await mkdir(join(api.files, ".."), { recursive: true });
  await writeFile(api.files, "not a folder");
  const { analysis, feed } = await api.analyze("kept.txt", "not lost");
  expect(analysis).toMatchObject({ status: "failed", steps: { placement: { error: { kind: "unreachable" } } } });
  expect(analysis.log.filter((line) => line.includes('The store "files" cannot be reached'))).toHaveLength(5);

  await rm(api.files);
  expect(String(await api.content((await api.again(feed)).feed))).toBe("not lost");
});

test("a stored file that was edited is read again, and one that was deleted fails its analysis", async () => {
  const api = await service.tenant();
  const { feed } = await api.analyze("diary.txt", "monday");
  await writeFile(join(api.files, "diary.txt"), "tuesday");
  expect((await api.again(feed)).text).toBe("tuesday");

  await rm(join(api.files, "diary.txt"));
  expect(await api.again(feed)).toMatchObject({
    analysis: { status: "failed", error: "The file is gone from its store." },
    feed: { references: [{ gone: true }] },
    text: "tuesday",
  });
  await writeFile(join(api.files, "diary.txt"), "tuesday");
  expect((await api.again(feed)).feed.references).toMatchObject([{ gone: false }]);
});
