import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { openCatalog } from "../../src/catalog/database.ts";
import { log } from "../../src/catalog/log.ts";
import { until, useService } from "../support/service.ts";

const service = useService();

const eventsIn = (stream) => [...stream.matchAll(/^data: (.*)\n/gm)].map(([, data]) => JSON.parse(data));

describe("the progress stream", () => {
  test("gives one analysis's statuses and log lines from its start, and ends with it", async () => {
    const api = await service.tenant();
    const opened = await api.upload("a.txt", "streamed");
    const path = `/events?analysis_id=${opened.analysis_id}`;
    const stream = await api.get(path);
    const events = eventsIn(stream);
    expect(events.filter(({ line }) => !line).map(({ status }) => status)).toEqual(["queued", "running", "done"]);
    expect(events.flatMap(({ line }) => line ?? [])).toEqual((await api.ended(opened)).log);

    const ids = stream.match(/(?<=^id: )\d+/gm);
    const resume = (id) => api.call("GET", path, undefined, { "last-event-id": id });
    expect(eventsIn((await resume(ids.at(-2))).body)).toEqual(events.slice(-1));
    expect((await resume(ids.at(-1))).status).toBe(204);
  });

  test("gives all of a tenant's analyses, and no other tenant's", async () => {
    const [api, other] = [await service.tenant(), await service.tenant()];
    const response = await fetch(`${api.url}/events`, { headers: { authorization: `Bearer ${api.token}` } });
    await other.analyze("theirs.txt", "theirs");
    const { feed } = await api.analyze("ours.txt", "ours");
    let stream = "";
    for await (const chunk of response.body ?? []) {
      stream += Buffer.from(chunk).toString();
      if (eventsIn(stream).at(-1)?.status === "done") break;
    }
    expect(new Set(eventsIn(stream).map(({ feed_id }) => feed_id))).toEqual(new Set([feed.id]));
  });
});

test("a log line is cut at 2,000 characters, and a log stops at 256,000", async () => {
  const api = await service.tenant();
  const { analysis } = await api.analyze("a.txt", "logged");
  const catalog = openCatalog(service.databaseUrl);
  await catalog.asTenant(api.id, (tx) => {
    for (let line = 0; line < 200; line++) log(tx, analysis.id, "x".repeat(3000));
    log(tx, analysis.id, "short");
  });
  await catalog.asOwner.destroy();
  const { log: lines } = await api.get(`/analyses/${analysis.id}`);
  expect(lines.at(-1)).toBe("x".repeat(2000));
  expect(lines).toHaveLength(analysis.log.length + 127);
});

test("a list is walked page by page, newest first", async () => {
  const api = await service.tenant();
  for (const name of ["a.txt", "b.md", "c.txt"]) await api.upload(name, name);
  const first = await api.get("/feeds?limit=2");
  const second = await api.get(`/feeds?limit=2&after=${first.next}`);
  expect([...first.feeds, ...second.feeds].map(({ key }) => key)).toEqual(["c.txt", "b.md", "a.txt"]);
  expect([first.total, second.next]).toEqual([3, null]);
  expect((await api.get("/feeds?mime=text/markdown")).feeds).toMatchObject([{ key: "b.md" }]);
  await until(async () => (await api.get("/feeds?resource=files")).total === 3);
});

test("content is served by range, and never as a page of the service's origin", async () => {
  const api = await service.tenant();
  const { feed } = await api.analyze("päge.html", "<script>alert(1)</script>");
  const ranged = (range) => api.call("GET", `/references/${feed.references[0].id}/content`, undefined, { range });
  const { status, body, headers } = await ranged("bytes=1-6");
  expect([status, body, headers.get("content-security-policy")]).toEqual([206, "script", "sandbox"]);
  expect(headers.get("content-disposition")).toMatch(/^attachment/);
  expect((await ranged("bytes=500-")).status).toBe(416);
});

describe("search", () => {
  test("needs every word, anywhere in the feed, and ranks a name above a body", async () => {
    const api = await service.tenant();
    await api.analyze("long.txt", `Anchor ${"filler ".repeat(3000)} and the very last compass.`);
    await api.analyze("boat/compass.txt", "It points north.");
    expect(await api.found("compass")).toEqual(["compass.txt", "long.txt"]);
    expect(await api.found("anchor compass")).toEqual(["long.txt"]);
    expect(await api.found("anchor north")).toEqual([]);

    const [{ snippet, marks }] = (await api.get("/search?q=last+compasses")).results;
    expect(marks.map((mark) => snippet.slice(...mark))).toEqual(["last", "compass"]);
  });

  test("finds words as people type them", async () => {
    const api = await service.tenant();
    await api.analyze("a.txt", "Invoices INV-2024-001 for the Café Müller, from ines@example.org. 東京都の請求書");
    for (const query of ["invoice", "INV-2024-001", "cafe muller", "ines@example.org", "請求書", "Mül", '"for the"']) {
      expect([query, await api.found(query)]).toEqual([query, ["a.txt"]]);
    }
    for (const query of ["INV-2024-002", '"the for"', "書求"]) expect(await api.found(query)).toEqual([]);
  });

  test("takes any string as a query", async () => {
    const api = await service.tenant();
    await api.analyze("a.txt", "a b c");
    const pieces = fc.oneof(
      fc.constantFrom(...`' " \\ & | ! :* ( <-> \0 a`.split(" "), " "),
      fc.string({ unit: "binary" }),
    );
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: pieces }), async (query) => {
        expect((await api.found(query)).length).toBeLessThanOrEqual(1);
      }),
      { seed: 1, numRuns: 100 },
    );
  });
});
