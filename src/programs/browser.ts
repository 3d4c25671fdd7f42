import PQueue from "p-queue";
import type { Page } from "playwright";
import { z } from "zod";
import { sourceUrl } from "../net/download.ts";
import { openEgress } from "../net/egress.ts";
import { isWorded, NotRetrieved, within } from "../net/failures.ts";
import type { Network } from "../net/network.ts";
import { findChromium, launchChromium } from "./browser/chromium.ts";
import { createGuard, type Guard } from "./browser/guard.ts";

interface Visit {
  url: string;
  width: number;
  fullPage: boolean;
  /** For the whole render, counted from its turn. */
  seconds: number;
}

interface Rendered {
  /** Where the window ended up. */
  url: string;
  title: string;
  text: string;
  png: Buffer;
  /** Why some of what the page asked for was turned down. */
  refused: string[];
}

export type Browser = ReturnType<typeof createBrowser>;

const WINDOW_HEIGHT = 800;
const MAX_HEIGHT = 20_000;
const MAX_PNG_MB = 25;
const MAX_TITLE = 500;
const MAX_TEXT = 1_000_000;
/** How long a page that has loaded gets for its scripts' requests. Many never fall quiet. */
const SETTLE_MS = 3000;

const WORDS = `({
  title: document.title.slice(0, ${MAX_TITLE}),
  text: (document.body?.innerText ?? document.documentElement?.textContent ?? "").slice(0, ${MAX_TEXT}),
})`;
const words = z.object({ title: z.string(), text: z.string() });

/** Each render has a browser and a proxy of its own, so nothing passes from one page to the next. */
export function createBrowser({ program, atOnce = 2 }: { program?: string; atOnce?: number } = {}) {
  const turns = new PQueue({ concurrency: atOnce });

  async function render(network: Network, visit: Visit, signal: AbortSignal): Promise<Rendered> {
    await network.check(sourceUrl(visit.url).href);
    const guard = createGuard(network);
    const browser = await launchChromium(program);
    let egress, closing: Promise<void> | undefined;
    const close = () => (closing ??= browser.close().catch(() => undefined));
    try {
      egress = await openEgress(network, guard.onFailure);
      signal.throwIfAborted();
      // Whatever is waiting on the browser fails once it has closed.
      signal.addEventListener("abort", () => void close());
      const context = await browser.newContext({
        proxy: { server: egress.url, bypass: "<-loopback>" },
        viewport: { width: visit.width, height: WINDOW_HEIGHT },
        acceptDownloads: false,
        serviceWorkers: "block",
      });
      context.setDefaultTimeout(0);
      return await capture(await context.newPage(), visit, guard);
    } catch (error) {
      if (isWorded(error)) throw error;
      // Playwright's messages quote the URL.
      const cause = (error as Error).message.replace(/\bhttps?:\S+/g, "the URL");
      throw new NotRetrieved("The browser could not render the page.", { cause });
    } finally {
      egress?.close();
      await close();
    }
  }

  return {
    find: () => findChromium(program),
    /** Throws `RefusedAddress` or `NotRetrieved`. */
    async render(network: Network, visit: Visit, signal: AbortSignal): Promise<Rendered> {
      // Given the signal itself, the queue would pass the turn on before a stopped browser has closed.
      const waiting = new AbortController();
      const leave = () => waiting.abort(signal.reason);
      signal.addEventListener("abort", leave);
      function take() {
        signal.removeEventListener("abort", leave);
        return within({ seconds: visit.seconds, what: "The page", signal }, (signal) => render(network, visit, signal));
      }
      return turns.add(take, { signal: waiting.signal });
    },
  };
}

async function capture(page: Page, { url, width, fullPage }: Visit, guard: Guard): Promise<Rendered> {
  await guard.watch(page);
  try {
    await page.goto(url);
    await page.waitForLoadState("networkidle", { timeout: SETTLE_MS }).catch(() => undefined);
    await page.waitForLoadState();
    const png = await page.screenshot({ fullPage, clip: { x: 0, y: 0, width, height: MAX_HEIGHT } });
    requireFitting(png);
    return { ...(await wordsOf(page)), url: page.url(), png, refused: [...guard.refused] };
  } finally {
    // Its reason is better than any error above, and without one the picture may be of the browser's own error page.
    await guard.requireDocument();
  }
}

export function requireFitting(png: Buffer): void {
  if (png.length < MAX_PNG_MB * 1024 * 1024) return;
  throw new NotRetrieved(`The snapshot is over the limit of ${MAX_PNG_MB} MB. Try a narrower window, or no full page.`);
}

/** Read in a world of its own, where the page's scripts cannot change what `slice` does. */
async function wordsOf(page: Page) {
  const session = await page.context().newCDPSession(page);
  const { frameTree } = await session.send("Page.getFrameTree");
  const { executionContextId } = await session.send("Page.createIsolatedWorld", { frameId: frameTree.frame.id });
  const asked = { expression: WORDS, contextId: executionContextId, returnByValue: true };
  return words.parse((await session.send("Runtime.evaluate", asked)).result.value);
}
