import { utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { sql } from "kysely";
import pg from "pg";
import sharp from "sharp";
import { addFeeds, EVERYWHERE, RARE } from "../../bench/inputs/feeds.ts";
import { openCatalog } from "../../src/catalog/database.ts";
import { listFeeds } from "../../src/catalog/feed-views.ts";
import { foldTallies } from "../../src/catalog/tallies.ts";
import { counts } from "../../src/search/counts.ts";
import { indexFeed } from "../../src/search/indexing.ts";
import { search } from "../../src/search/search.ts";
import { vectorOf } from "../../src/search/words.ts";
import { ALLOW_LOOPBACK, withBackend } from "../support/backends.ts";
import { zipOf } from "../support/documents.ts";
import { composed } from "../support/mail.ts";
import { failure } from "../support/model-server.ts";
import { pdfOf } from "../support/pages.ts";
import { until, useService } from "../support/service.ts";

const service = useService(ALLOW_LOOPBACK);

function withCatalog(work) {
  const catalog = openCatalog(service.databaseUrl);
  return work(catalog).finally(() => catalog.asOwner.destroy());
}

const keysOf = ({ results, feeds }) => (results ?? feeds).map(({ key }) => key).sort();

test("names, numbers and phrases are found as people type them, and neighbours by each other's titles", async () => {
  const api = await service.tenant();
  const [bill, other] = await Promise.all([
    api.analyze(
      "Home/TaxReturn2023/a.txt",
      "Invoice INV-2024-001 for running shoes. E-mail ines.vaz@example.org 청구서를",
    ),
    api.analyze("lighthouse.txt", "Order PO77123, a run shoe, and 12.50 for İstanbul"),
  ]);
  const queries = {
    "a.txt": [
      "inv 2024 001",
      "INV2024001",
      "2024-001",
      "inv20",
      "tax return 2023",
      "home/taxreturn2023",
      "email",
    ].concat(['"running shoes"', "ines.vaz", "@example.org", "청구서"]),
    "lighthouse.txt": ["PO-77123", "77123", "istanbul", "12.50"],
  };
  for (const [key, typed] of Object.entries(queries)) {
    for (const query of typed) expect([query, await api.found(query)]).toEqual([query, [key]]);
  }
  for (const query of ["INV2024002", "1250", '"invoice for"']) expect(await api.found(query)).toEqual([]);
  const [{ snippet, marks }] = (await api.get("/search?q=inv2024001")).results;
  expect(snippet.slice(...marks[0])).toBe("INV-2024-001");

  await service.sql("insert into edges values ($1, $2, $3, '')", api.id, other.feed.id, bill.feed.id);
  const passages = () => service.sql("select id from passages where feed_id = $1 order by id", bill.feed.id);
  await withCatalog(async (catalog) => {
    await catalog.asTenant(api.id, (tx) => indexFeed(tx, bill.feed.id));
    const before = await passages();
    await catalog.asTenant(api.id, (tx) => indexFeed(tx, bill.feed.id));
    expect(await passages()).toEqual(before);
  });
  expect(await api.found("lighthouse")).toEqual(["lighthouse.txt", "a.txt"]);

  await api.post("/addresses", { key: "/bills", prompt: "List what is overdue." });
  expect(await api.found("bills overdue")).toEqual(["/bills"]);
});

test("an archive is found by the names in it", async () => {
  const api = await service.tenant();
  await api.analyze("backup.zip", zipOf({ "House/BoilerManual.txt": "descale", "other.txt": "else" }));
  await api.analyze("blob.bin", Buffer.from([0, 1, 2, 3]));
  for (const query of ["boiler manual", "house/boilermanual.txt"])
    expect(await api.found(query)).toEqual(["backup.zip"]);
  expect((await api.get("/search?q=boiler")).results[0].snippet).toContain("House/BoilerManual.txt");
});

test("a word on the last page of 700 is found, with its page", async () => {
  const api = await service.tenant();
  const line = "The keeper wrote down the weather and the ships that passed during the night, as he did every day.";
  const pages = Array.from({ length: 700 }, (_, at) => ({ typed: [line, line, at === 699 ? "An albatross." : line] }));
  await api.ended(await api.upload("log.pdf", await pdfOf(pages)));
  for (const query of ["albatross", "keeper albatross"]) {
    const { results } = await api.get(`/search?q=${query}`);
    expect(results).toMatchObject([{ page: 700, thumbnail_id: expect.any(Number) }]);
  }
});

test("feeds have their own dates, and are filtered and counted by date, type, tag and resource", async () => {
  const api = await service.tenant();
  const photo = sharp({ create: { width: 8, height: 8, channels: 3, background: "red" } });
  await writeFile(join(api.home, "trip.txt"), "Packing list");
  await utimes(join(api.home, "trip.txt"), new Date(), new Date("2021-06-01T12:00:00Z"));
  await api.attach("filesystem", "desk", { root: api.home });
  const attachments = [{ filename: "ticket.txt", content: "A trip by funicular" }];
  const [mail, picture] = await Promise.all([
    api.analyze("trip.eml", await composed({ subject: "Tickets", text: "Attached.", attachments })),
    api.analyze(
      "trip.jpg",
      await photo
        .withExif({ IFD2: { DateTimeOriginal: "2019:12:31 23:30:00" } })
        .jpeg()
        .toBuffer(),
    ),
    api.sync("desk"),
  ]);
  await until(async () => (await api.count("queued,running")) === 0);
  await api.post(`/feeds/${mail.feed.id}/tags`, { tags: ["travel", "paid"] });
  await api.post(`/feeds/${picture.feed.id}/tags`, { tags: ["travel"] });
  await service.sql(
    "insert into edges select tenant_id, feed_id, other_id, 'again' from edges where step = '' and feed_id = $1",
    mail.feed.id,
  );

  expect((await api.get("/search?q=funicular")).results).toMatchObject([{ key: "ticket.txt", date: "2024-03-05" }]);
  for (const [filter, keys] of Object.entries({
    "from=2019-12-31&to=2021-06-01": ["trip.jpg", "trip.txt"],
    "from=2021-06-02": ["ticket.txt", "trip.eml"],
    "tag=Travel": ["trip.eml", "trip.jpg"],
    "tag=travel&tag=paid": ["trip.eml"],
    "tag=unknown": [],
    "resource=desk": ["trip.txt"],
    "mime=image/*&type=file": ["trip.jpg"],
  })) {
    for (const reply of [await api.get(`/feeds?${filter}`), await api.get(`/search?q=trip&${filter}`)]) {
      expect([filter, keysOf(reply), reply.total]).toEqual([filter, keys, keys.length]);
    }
  }
  expect((await api.call("GET", "/feeds?from=2024-02-30")).status).toBe(422);

  const all = await api.get("/search/counts");
  const listed = (values) => values.map(({ value, count }) => `${value}: ${count}`);
  expect(listed(all.year)).toEqual(["2024: 2", "2021: 1", "2019: 1"]);
  expect(listed(all.tag)).toEqual(["travel: 2", "paid: 1"]);
  expect(listed(all.resource)).toEqual(["files: 2", "desk: 1"]);
  expect(await api.get("/search/counts?q=trip")).toEqual(all);

  // The kept tallies agree with counting afresh, which any filter causes.
  await api.call("DELETE", `/feeds/${picture.feed.id}/tags/travel`);
  const paid = `(select id from feeds where key = 'paid' and tenant_id = ${api.id})`;
  await service.sql(`update edges set feed_id = $1 where other_id = ${paid}`, picture.feed.id);
  await service.sql("delete from feeds where id = $1", mail.feed.id);
  await withCatalog(foldTallies);
  expect(listed((await api.get("/search/counts")).tag)).toEqual(["paid: 1"]);
  expect(await api.get("/search/counts")).toEqual(await api.get("/search/counts?type=file"));
});

describe("meaning", () => {
  const embedded = (api) =>
    until(async () => {
      const waiting = "select from passage_embeddings where tenant_id = $1 and embedding_id is null";
      return (await service.sql(waiting, api.id)).length === 0;
    });

  test("finds a synonym, embeds each text once for each model, and does without the model", async () => {
    const { api, machine } = await withBackend(service, { models: { embedding: "small" } }, { quirks: "llama.cpp" });
    const wasTaken = ({ input }) => input.every((text) => Buffer.byteLength(text) <= 2000);
    const sent = (model) => machine.calls.filter(wasTaken).flatMap((call) => (call.model === model ? call.input : []));
    const files = { "a.txt": "Car repair", "b.txt": "The doctor called", "c.txt": "東京".repeat(600) };
    await Promise.all(Object.entries(files).map(([path, text]) => api.analyze(path, text)));
    await embedded(api);

    expect(await api.get("/search?q=automobile")).toMatchObject({
      results: [{ key: "a.txt", snippet: "Car repair", marks: [] }],
      meaning: true,
    });
    expect((await api.get("/search/counts?q=automobile")).type).toEqual([{ value: "xixo:file", count: 1 }]);
    for (const query of ["zeppelin", '"automobile"', "automobile&meaning=false", "automobile&mime=image/*"]) {
      expect([query, (await api.get(`/search?q=${query}`)).total]).toEqual([query, 0]);
    }
    const stranger = await service.tenant();
    expect(await stranger.found("automobile")).toEqual([]);

    await machine.sleep();
    await Promise.all([api.analyze("a.txt", "\ufeffCar repair"), api.analyze("b.txt", "Boat hire")]);
    expect(await api.get("/search?q=boat")).toMatchObject({ total: 1, meaning: false });
    await until(async () => (await api.get("/resources/models")).problem?.includes("did not answer"));
    await machine.wake();
    await embedded(api);
    expect(await api.found("vessel")).toEqual(["b.txt"]);
    expect(sent("small").filter((text) => text === "Car repair")).toHaveLength(1);
    const vectors = () => service.sql("select from embeddings where tenant_id = $1", api.id);
    await until(async () => (await vectors()).length === 6);

    await api.patch("/resources/models", { settings: { base_url: machine.url, models: { embedding: "large" } } });
    await until(() => sent("large").includes("Car repair"));
    await embedded(api);
    expect(await vectors()).toHaveLength(6);
    machine.hold();
    expect(await api.get("/search?q=car")).toMatchObject({ total: 1, meaning: false });
  });

  test("waits for more urgent work, and a text that the model fails on holds up no other", async () => {
    const { api, machine } = await withBackend(service, { models: { smart: "large", embedding: "small" } });
    machine.answer = ({ input }) => (input?.includes("Poison") ? failure(500, "NaN") : undefined);
    const release = machine.hold();
    const opened = await Promise.all([api.upload("a.txt", "Car repair"), api.upload("b.txt", "Poison")]);
    await until(
      async () =>
        machine.calls.length > 0 && (await api.found("car")).length + (await api.found("poison")).length === 2,
    );
    release();
    await Promise.all(opened.map(api.ended));
    await until(async () => (await api.get("/resources/models")).problem?.includes("Embedding failed"));
    expect(machine.mostAtOnce).toBe(1);

    const waiting = "tenant_id = $1 and embedding_id is null";
    await until(async () => {
      const due = `update passage_embeddings set due_at = now() where ${waiting} and attempts = 1`;
      await service.sql(due, api.id);
      return (await service.sql(`select from passage_embeddings where ${waiting}`, api.id)).length === 1;
    });
    expect(await api.found("vehicle")).toEqual(["a.txt"]);
  });
});

test("ten times the feeds cost no more than twice the pages, and paging reaches every match once", async () => {
  const { id: tenantId, get } = await service.tenant();
  const client = new pg.Client(service.databaseUrl);
  await client.connect();
  const page = { limit: 50 };
  const requests = {
    rare: (tx) => search(tx, RARE, {}, page),
    common: (tx) => search(tx, EVERYWHERE, {}, page),
    both: (tx) => search(tx, `${RARE} ${EVERYWHERE}`, {}, page),
    counts: (tx) => counts(tx, "", {}),
    tagged: (tx) => listFeeds(tx, { tag: ["all"] }, page),
  };
  const PAGES = sql<{ pages: number }>`
    select sum(pg_stat_get_xact_blocks_fetched(oid))::int as pages from pg_class
    where relnamespace = 'public'::regnamespace`;

  async function pagesAfterAdding(from, to) {
    await addFeeds(client, { tenantId, seed: 1, from, to }, 5);
    await withCatalog(foldTallies);
    await client.query("vacuum analyze");
    const pages = Array.of<number>();
    for (const request of Object.values(requests)) {
      const read = async (tx) => (await PAGES.execute(tx)).rows[0].pages;
      const measure = async (tx) => -(await read(tx)) + (await request(tx).then(() => read(tx)));
      pages.push(await withCatalog((catalog) => catalog.asTenant(tenantId, measure)));
    }
    return pages;
  }
  const small = await pagesAfterAdding(1, 1500);
  const first = await get(`/search?q=${EVERYWHERE}&limit=700`);
  const seen = [...first.results];
  for (let { next } = first; next;) {
    const more = await get(`/search?q=${EVERYWHERE}&limit=700&after=${next}`);
    seen.push(...more.results);
    next = more.next;
  }
  expect([first.total, first.exact, seen.length, new Set(keysOf({ results: seen })).size]).toEqual([
    1500,
    true,
    1500,
    1500,
  ]);

  const large = await pagesAfterAdding(1501, 15_000).finally(() => client.end());
  expect(Object.keys(requests).filter((_, at) => !(large[at] <= 2 * small[at]))).toEqual([]);
  const oldest = "(select min(feed_id) from passages where tenant_id = $1)";
  await service.sql(
    `update passages set words = $2 where weight = 'A' and feed_id = ${oldest}`,
    tenantId,
    vectorOf(EVERYWHERE, "A"),
  );
  const common = await get(`/search?q=${EVERYWHERE}`);
  expect([common.results[0].key, common.exact]).toEqual(["1.txt", false]);
  expect(await get(`/search?q=${EVERYWHERE}&after=14990`)).toMatchObject({ total: 15_000, exact: true, next: null });
  expect(await get("/feeds?limit=1")).toMatchObject({ total: 15_000, exact: true });
});
