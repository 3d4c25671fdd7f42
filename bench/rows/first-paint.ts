import type { Browser } from "playwright";
import { launchChromium } from "../../src/programs/browser/chromium.ts";
import type { Row } from "../row.ts";
import { atBothSizes } from "../service/catalogs.ts";
import { request } from "../service/requests.ts";
import { type Service, withService } from "../service/service.ts";
import { median } from "../timing.ts";

// Both run in the page, and give the time since its navigation began.
const FIRST_PAINT = `performance.getEntriesByName("first-contentful-paint")[0]?.startTime`;
const FIRST_FEED = `document.querySelector('a[href*="/feeds/"]') && performance.now()`;

/** Opens the catalog in a window that is signed in and has nothing cached. */
async function timeUntil(browser: Browser, { url, token }: Service, moment: string): Promise<number> {
  const context = await browser.newContext({ baseURL: url });
  try {
    await context.request.post("/session", { data: { token }, headers: { origin: url }, failOnStatusCode: true });
    const page = await context.newPage();
    await page.goto("/app/", { waitUntil: "commit" });
    return Number(await (await page.waitForFunction(moment, undefined, { timeout: 120_000 })).jsonValue());
  } finally {
    await context.close();
  }
}

export const firstPaint: Row = {
  name: "first-paint",
  measure: (bench) =>
    withService(bench, async (service) => {
      await request(service, "/app/");
      const browser = await launchChromium(process.env.XIXO_CHROMIUM);
      const timeOf = (moment: string) => median(bench.scaled(5), () => timeUntil(browser, service, moment));
      const lines = await atBothSizes(bench, service, 10, async () => ({
        "The web app's first paint": await timeOf(FIRST_PAINT),
        "The web app's first feeds": await timeOf(FIRST_FEED),
      })).finally(() => browser.close());
      return { lines };
    }),
};
