import type { Browser, BrowserContextOptions } from "playwright";
import { launchChromium } from "../../src/programs/browser/chromium.ts";
import type { Row } from "../row.ts";
import { atBothSizes } from "../service/catalogs.ts";
import { request } from "../service/requests.ts";
import { type Service, withService } from "../service/service.ts";
import { median } from "../timing.ts";

const PATIENCE_MS = 120_000;

/** Runs in the page. Once the moment has come, it gives the time since the navigation began. */
type Moment = () => number | null | undefined;
declare const document: { querySelector(selector: string): object | null };
const FIRST_PAINT: Moment = () => performance.getEntriesByName("first-contentful-paint")[0]?.startTime;
const FIRST_FEED: Moment = () => document.querySelector('a[href*="/feeds/"]') && performance.now();

/** Gives what a window needs to be signed in. */
async function signIn(browser: Browser, { url, token }: Service): Promise<BrowserContextOptions> {
  const page = await browser.newPage({ baseURL: url });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.goto("/app/");
  await page.getByLabel("Token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("navigation").first().waitFor();
  const storageState = await page.context().storageState();
  await page.close();
  return { baseURL: url, storageState };
}

/** Opens the catalog in a new window, which has nothing cached. */
async function timeUntil(browser: Browser, signedIn: BrowserContextOptions, moment: Moment): Promise<number> {
  const page = await browser.newPage(signedIn);
  page.setDefaultTimeout(PATIENCE_MS);
  await page.goto("/app/", { waitUntil: "commit" });
  const ms = Number(await (await page.waitForFunction(moment)).jsonValue());
  await page.close();
  return ms;
}

export const firstPaint: Row = {
  name: "first-paint",
  measure: (bench) =>
    withService(bench, async (service) => {
      await request(service, "/app/");
      const browser = await launchChromium(process.env.XIXO_CHROMIUM);
      try {
        const signedIn = await signIn(browser, service);
        const timeOf = (moment: Moment) => median(bench.scaled(5), () => timeUntil(browser, signedIn, moment));
        const lines = await atBothSizes(bench, service, 10, async () => ({
          "The web app's first paint": await timeOf(FIRST_PAINT),
          "The web app's first feeds": await timeOf(FIRST_FEED),
        }));
        return { lines };
      } finally {
        await browser.close();
      }
    }),
};
