import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { ranIn } from "../support/client.ts";
import { composed } from "../support/mail.ts";
import { useOcrGate } from "../support/ocr-gate.ts";
import { scanOf } from "../support/pages.ts";
import { until, useService } from "../support/service.ts";

const gate = useOcrGate();
// With one slot, a parent that kept its own would wait for its children for ever.
const service = useService({ ...gate.settings, ANALYSIS_PER_TENANT: "1" });

function mailWith(files, text = "See attached.") {
  const attachments = Object.entries(files).map(([filename, content]) => ({ filename, content }));
  return composed({ subject: "Papers", text, attachments });
}

test("attachments are child feeds, analyzed by child workflows before their parent ends", async () => {
  const api = await service.tenant();
  const mail = await mailWith({ "quote.txt": "forty doubloons", "broken.pdf": "%PDF-1.4" });
  const { analysis, feed } = await api.analyze("mail.eml", mail);
  expect([analysis.status, feed.children.map(({ key }) => key)]).toEqual(["done", ["quote.txt", "broken.pdf"]]);

  const child = await api.get(`/feeds/${feed.children[0].id}`);
  expect(child).toMatchObject({ parent_id: feed.id, references: [{ resource: "children" }] });
  const read = await api.ended(child);
  expect(read).toMatchObject({ cause: "sync", status: "done", parent_id: analysis.id });
  expect(read.finished_at <= analysis.finished_at).toBe(true);
  const { parentExecution } = await service.temporal.workflow.getHandle(read.workflow_id).describe();
  expect(parentExecution?.workflowId).toBe(analysis.workflow_id);

  expect(await api.found("doubloons")).toEqual(["quote.txt"]);
  expect((await api.get("/feeds?top_level=true")).total).toBe(1);
});

test("children go four levels deep", async () => {
  const api = await service.tenant();
  let mail = await mailWith({ "core.txt": "core" });
  for (const level of [4, 3, 2, 1]) mail = await mailWith({ [`level-${level}.eml`]: mail });
  expect((await api.analyze("top.eml", mail)).analysis.status).toBe("done");
  const { feeds } = await api.get("/feeds");
  expect(feeds.map(({ key }) => key)).toEqual(["level-4.eml", "level-3.eml", "level-2.eml", "level-1.eml", "top.eml"]);
  expect((await api.get("/analyses?status=done")).total).toBe(5);
});

test("more children than one batch are all analyzed", async () => {
  const api = await service.tenant();
  const files = Object.fromEntries(Array.from({ length: 42 }, (_, n) => [`${n}.txt`, `parcel ${n}`]));
  expect((await api.analyze("many.eml", await mailWith(files))).analysis.status).toBe("done");
  expect((await api.get("/search?q=parcel")).total).toBe(42);
  expect((await api.get("/analyses?status=done")).total).toBe(43);
});

test("an attachment is no upload's duplicate, though the two share their steps", async () => {
  const api = await service.tenant();
  await api.analyze("mail.eml", await mailWith({ "attached.txt": "shared bytes" }));
  expect(ranIn((await api.analyze("uploaded.txt", "shared bytes")).analysis)).toEqual(["placement"]);
});

test("new bytes keep the children that are unchanged, and delete the others with their files", async () => {
  const api = await service.tenant();
  const before = await api.analyze("mail.eml", await mailWith({ "same.txt": "same", "old.txt": "dropped" }));
  const after = await api.analyze("mail.eml", await mailWith({ "same.txt": "same", "new.txt": "added" }));
  expect(after.feed.children).toEqual([before.feed.children[0], { id: expect.any(Number), key: "new.txt" }]);
  expect(await api.found("dropped")).toEqual([]);
  await until(async () => (await readdir(join(api.files, "../children/0"))).length === 2);
  expect(String(await api.content(await api.get(`/feeds/${after.feed.children[0].id}`)))).toBe("same");
});

test("stopping a parent stops its children, and stopping a child leaves its parent to finish", async () => {
  const api = await service.tenant();
  const mail = await mailWith({ "scan.pdf": await scanOf(1, "attached") });
  const openChild = async () => (await api.get("/analyses?cause=sync&status=queued,running")).analyses[0];
  gate.close();
  const parent = await api.upload("mail.eml", mail);
  await gate.reached();
  expect((await api.get(`/analyses/${parent.analysis_id}`)).status).toBe("queued");
  const child = await openChild();
  await api.post(`/analyses/${parent.analysis_id}/cancel`);
  expect((await api.ended({ analysis_id: child.id })).status).toBe("cancelled");

  const again = await api.post(`/feeds/${parent.feed_id}/analyses`);
  await until(openChild);
  await api.post(`/analyses/${(await openChild()).id}/cancel`);
  expect((await api.ended(again)).status).toBe("done");
});

test("a parent that is superseded while its children are open has them analyzed all the same", async () => {
  const api = await service.tenant();
  const mail = await mailWith({ "scan.pdf": await scanOf(1, "inherited") });
  gate.close();
  const { feed_id } = await api.upload("mail.eml", mail);
  await gate.reached();
  const again = await api.post(`/feeds/${feed_id}/analyses`, { force: ["text"] });
  await until(async () => (await api.get("/analyses?cause=sync")).total === 2);
  gate.open();
  expect([(await api.ended(again)).status, await api.found("inherited")]).toEqual(["done", ["scan.pdf"]]);
});
