// Decides what a page may request, and keeps the reasons: the browser itself reports only that a request failed.
import type { Page, Request, Route } from "playwright";
import { NOT_FORWARDED } from "../../net/egress.ts";
import { isSuccess, NotRetrieved, unsuccessful } from "../../net/failures.ts";
import { type Network, RefusedAddress } from "../../net/network.ts";

const MAX_REFUSALS = 20;
const ABORTED = "net::ERR_ABORTED";
const LOCAL_FILE = "The page asked for a local file. Only http and https URLs are allowed.";

export type Guard = ReturnType<typeof createGuard>;

export function createGuard(network: Network) {
  const failures = new Map<string, Error>();
  const refused = new Set<string>();
  /** The last request for the window's own document, which a redirect or a script may have sent elsewhere. */
  let navigation: Request | undefined;
  let shown: Request | undefined;

  function refuse(reason: string) {
    if (refused.size < MAX_REFUSALS) refused.add(reason);
  }

  function onFailure({ origin }: URL, failure: Error) {
    failures.set(origin, failure);
    if (failure instanceof RefusedAddress) refuse(failure.message);
  }

  /** Playwright shows this neither redirects nor WebSockets. The proxy checks those. */
  async function intercept(route: Route) {
    const url = new URL(route.request().url());
    try {
      if (!["data:", "blob:"].includes(url.protocol)) await network.check(url.href);
    } catch (error) {
      onFailure(url, error as Error);
      return route.abort("blockedbyclient");
    }
    return route.continue();
  }

  return {
    onFailure,
    refused,

    async watch(page: Page) {
      const context = page.context();
      await context.route("**", (route) => intercept(route).catch(() => undefined));
      context.on("page", (popup) => void popup.close().catch(() => undefined));
      page.on("request", (request) => {
        if (request.isNavigationRequest() && request.frame() === page.mainFrame()) navigation = request;
      });
      page.on("framenavigated", (frame) => {
        if (frame === page.mainFrame()) shown = navigation;
      });
      // A page that starts a download stays in the window.
      page.on("requestfailed", (request) => {
        if (request === navigation && request.failure()?.errorText === ABORTED) navigation = shown ?? request;
      });
      // Chromium turns these down before there is a request to intercept.
      page.on("console", (message) => {
        if (message.text().startsWith("Not allowed to load local resource")) refuse(LOCAL_FILE);
      });
    },

    /** Throws unless the window shows a document that its server gave as a success. */
    async requireDocument(): Promise<void> {
      if (!navigation) return;
      const [url, response] = [new URL(navigation.url()), await navigation.response()];
      if (response && isSuccess(response.status()) && !navigation.failure()) return;
      const answered = response && response.statusText() !== NOT_FORWARDED;
      const known = answered ? undefined : failures.get(url.origin);
      throw known ?? reasonFor(url, response?.status(), navigation.failure()?.errorText);
    },
  };
}

function reasonFor(url: URL, status?: number, code = "no reason given"): Error {
  if (code.endsWith("UNSAFE_REDIRECT"))
    return new RefusedAddress("The page redirects to a URL that is not http or https.");
  if (status && !isSuccess(status)) return unsuccessful(url, status);
  if (code === ABORTED) return new NotRetrieved("The URL gives a file or nothing, not a page. Fetch it instead.");
  return new NotRetrieved(`The page at ${url.origin} did not load (${code}).`);
}
