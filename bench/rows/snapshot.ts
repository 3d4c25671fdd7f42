import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { feedOf } from "../../src/cli/client/api.ts";
import { html } from "../inputs/documents.ts";
import { PLANTED } from "../inputs/folders.ts";
import { randomFor } from "../inputs/random.ts";
import { counted, expectCount, type Row, slowdown } from "../row.ts";
import { analysisDone, feedsWith, runDone } from "../service/requests.ts";
import { type Service, withService } from "../service/service.ts";
import { median, timed } from "../timing.ts";

async function take(service: Service, url: string): Promise<void> {
  const run = await runDone(
    service,
    await service.api((to) => to.POST("/snapshots", { body: { url, full_page: true } })),
  );
  const feed = await feedOf(service.api, run.feed_id ?? NaN);
  await analysisDone(service, feed.open_analysis_id ?? feed.analysis_id ?? NaN);
}

export const snapshot: Row = {
  name: "snapshot",
  async measure(bench) {
    // A page's path starts with its number of paragraphs.
    const site = createServer(({ url = "" }, response) => {
      const page = html(randomFor(bench.seed, url), parseInt(url.slice(1)) || 0, PLANTED.typed);
      response.writeHead(200, { "content-type": "text/html" }).end(page);
    });
    await once(site.listen(0, "127.0.0.1"), "listening");
    const origin = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
    const [usual, runs] = [bench.scaled(30), bench.scaled(5)];

    async function measure(service: Service) {
      const timeFor = (size: number) => median(runs, (run) => timed(() => take(service, `${origin}/${size}-${run}`)));
      await take(service, `${origin}/1-warm-up`);
      const [usualMs, largeMs] = [await timeFor(usual), await timeFor(10 * usual)];
      expectCount("Snapshots with the planted word", await feedsWith(service, PLANTED.typed), 2 * runs + 1);
      return {
        lines: [slowdown(`A snapshot of ${counted(10 * usual)} paragraphs`, largeMs, counted(usual), usualMs, 10)],
      };
    }
    return withService(bench, measure, { settings: { XIXO_PRIVATE_ORIGINS: origin } }).finally(() => site.close());
  },
};
