import pg from "pg";
import { openCatalog } from "../../src/catalog/database.ts";
import { foldTallies } from "../../src/catalog/tallies.ts";
import { addFeeds } from "../inputs/feeds.ts";
import { type Bench, counted, type Line, slowdown } from "../row.ts";
import type { Service } from "./service.ts";

export async function asOwner<T>(service: Service, work: (client: pg.Client) => Promise<T>): Promise<T> {
  const client = new pg.Client(await service.databaseUrl());
  await client.connect();
  return work(client).finally(() => client.end());
}

async function grow(service: Service, feeds: { seed: number; from: number; to: number }): Promise<void> {
  const catalog = openCatalog(await service.databaseUrl());
  await asOwner(service, async (client) => {
    await addFeeds(client, { tenantId: 1, ...feeds });
    await foldTallies(catalog);
    await client.query("vacuum analyze");
    await client.query("checkpoint");
  }).finally(() => catalog.asOwner.destroy());
}

/** Takes the same named times at 10,000 feeds and then at 100,000. Each may grow `most` times. */
export async function atBothSizes(
  { seed, scaled }: Bench,
  service: Service,
  most: number,
  measure: (size: number) => Promise<Record<string, number>>,
): Promise<Line[]> {
  const usual = scaled(10_000, 100);
  await grow(service, { seed, from: 1, to: usual });
  // Else the first size would be timed on code that Node has not yet compiled.
  await measure(usual);
  const before = await measure(usual);
  await grow(service, { seed, from: usual + 1, to: 10 * usual });
  return Object.entries(await measure(10 * usual)).map(([work, ms]) =>
    slowdown(`${work}, at ${counted(10 * usual)} feeds`, ms, `at ${counted(usual)}`, before[work] ?? NaN, most),
  );
}
