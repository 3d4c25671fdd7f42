import { connected } from "../../test/support/mcp-client.ts";
import { EVERYWHERE, RARE, wordAt } from "../inputs/feeds.ts";
import { type Bench, expectCount, type Row } from "../row.ts";
import { atBothSizes } from "../service/catalogs.ts";
import { feedsWith, timeToGet } from "../service/requests.ts";
import { type Service, withService } from "../service/service.ts";
import { median, timed } from "../timing.ts";

const requests = (size: number) => ({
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

async function timeAll({ scaled }: Bench, service: Service, size: number) {
  const rare = Math.floor(Math.min(size, 1000) / 100);
  expectCount("Feeds with the rare word", await feedsWith(service, RARE), rare);
  const times: Record<string, number> = {};
  for (const [name, path] of Object.entries(requests(size))) {
    times[`REST: ${name}`] = await median(scaled(21), () => timeToGet(service, path));
  }
  const { call } = await connected(service);
  expectCount("Feeds that MCP finds with it", (await call("search", { query: RARE })).total, rare);
  times["MCP: a word in every feed"] = await median(scaled(21), () =>
    timed(() => call("search", { query: EVERYWHERE })),
  );
  times["`xixo search`: a word in every feed"] = await median(scaled(5), () =>
    timed(() => service.cli("search", EVERYWHERE)),
  );
  return times;
}

export const search: Row = {
  name: "search",
  measure: (bench) =>
    withService(bench, async (service) => ({
      lines: await atBothSizes(bench, service, 2, (size) => timeAll(bench, service, size)),
    })),
};
