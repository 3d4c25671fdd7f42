// Times searching and listing through REST, in one tenant with 10,000 feeds and then with 100,000.
// Usage: node scripts/with-service.js node bench/search.js
import { readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { openCatalog } from "../dist/catalog/database.js";
import { foldTallies } from "../dist/catalog/tallies.js";
import { vectorOf } from "../dist/search/words.js";
import { addFeeds, EVERYWHERE, RARE, wordAt } from "./seeded-feeds.js";

const SIZES = [10_000, 100_000];
const RUNS = 21;

const requests = (size) => ({
  "a rare word": `/search?q=${RARE}`,
  "a word in no feed": "/search?q=zeppelin",
  "a word in every feed": `/search?q=${EVERYWHERE}`,
  "its tenth page": `/search?q=${EVERYWHERE}&after=450`,
  "a word in one feed of ten": `/search?q=${wordAt(100)}`,
  "a word in one feed of a hundred": `/search?q=${wordAt(1000)}`,
  "a rare word and a common one": `/search?q=${RARE}+${EVERYWHERE}`,
  "two common words": `/search?q=${wordAt(10)}+${EVERYWHERE}`,
  "a prefix of two letters": "/search?q=ba",
  "a common word, by a small tag": `/search?q=${EVERYWHERE}&tag=topic+7`,
  "a common word, by type and year": `/search?q=${EVERYWHERE}&mime=image/*&from=2020-01-01&to=2020-12-31`,
  "counts of the catalog": "/search/counts",
  "counts of a rare word": `/search/counts?q=${RARE}`,
  "counts of a common word": `/search/counts?q=${EVERYWHERE}`,
  "feeds, first page": "/feeds",
  "feeds, a deep page": `/feeds?after=${size / 10}`,
  "feeds, by a small tag": "/feeds?tag=topic+7",
  "feeds, by a tag on all": "/feeds?tag=all",
  "feeds, by year": "/feeds?from=2020-01-01&to=2020-12-31",
});

const { XIXO_URL = "", XIXO_TOKEN, XIXO_DATA_DIR = "" } = process.env;
const kept = (name) => readFileSync(join(XIXO_DATA_DIR, name), "utf8").trim();
const port = kept("postgres/postmaster.pid").split("\n")[3];
const url = `postgres://xixo:${kept("postgres.password")}@127.0.0.1:${port}/postgres`;

async function medianMs(path) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    const response = await fetch(XIXO_URL + path, { headers: { authorization: `Bearer ${XIXO_TOKEN}` } });
    const body = await response.text();
    if (!response.ok) throw new Error(`${path}: ${body}`);
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[Math.floor(RUNS / 2)];
}

const client = new pg.Client(url);
await client.connect();
const catalog = openCatalog(url);
const timings = new Map();
for (const [at, size] of SIZES.entries()) {
  await addFeeds(client, { tenantId: 1, from: (SIZES[at - 1] ?? 0) + 1, to: size, vectorOf });
  await foldTallies(catalog);
  await client.query("vacuum analyze");
  await client.query("checkpoint");
  // Else the first size would be timed on code that Node has not yet compiled.
  if (at === 0) for (const path of Object.values(requests(size))) await medianMs(path);
  for (const [name, path] of Object.entries(requests(size))) {
    timings.set(name, [...(timings.get(name) ?? []), await medianMs(path)]);
  }
}
await Promise.all([client.end(), catalog.asOwner.destroy()]);

console.log(`| Median of ${RUNS} | 10,000 feeds | 100,000 feeds | Ratio |\n| --- | --- | --- | --- |`);
for (const [name, [small, large]] of timings) {
  console.log(`| ${name} | ${small.toFixed(1)} ms | ${large.toFixed(1)} ms | ${(large / small).toFixed(2)} |`);
}
