import { z } from "zod";
import { Refusal } from "../../catalog/refusal.ts";
import { download } from "../../net/download.ts";
import { NotRetrieved } from "../../net/failures.ts";
import { RefusedAddress } from "../../net/network.ts";
import { resourceType } from "../type.ts";

const PAGE_LIMITS = { megabytes: 10, seconds: 60 };
const MAX_SECONDS = 120;

export const windowWidth = z.int().min(320).max(2560);

export interface SnapshotRequest {
  url: string;
  width?: number;
  full_page?: boolean;
}

/** Throws what went wrong on the web as the `Refusal` that a caller is shown. */
export function refuse(error: unknown): never {
  if (error instanceof RefusedAddress) throw new Refusal("invalid", "address_refused", error.message);
  throw error instanceof NotRetrieved ? new Refusal("invalid", "not_retrieved", error.message) : error;
}

export const web = resourceType({
  type: "web",
  summary: "The web: snapshots of pages, and their text for the agent.",
  settings: z.strictObject({
    storage: z.string().min(1).optional().describe("The key of the store for snapshots, if not the default storage."),
    width: windowWidth.default(1280).describe("The window's width in pixels, unless a snapshot gives its own."),
    full_page: z.boolean().default(true).describe("Whether a snapshot goes on below the window, unless it says."),
    timeout: z.int().min(1).max(MAX_SECONDS).default(MAX_SECONDS).describe("Seconds that a render may take."),
  }),

  connect: (settings, { network, webTools: { browser, textOf } }) => ({
    storage: settings.storage,

    // Pages can be read without a browser, so the resource is not away for the want of one.
    check: () =>
      browser.find().then(
        () => undefined,
        (error: unknown) => (error as Error).message,
      ),

    render: ({ url, width = settings.width, full_page = settings.full_page }: SnapshotRequest, signal: AbortSignal) =>
      browser.render(network, { url, width, fullPage: full_page, seconds: settings.timeout }, signal),

    readPage: (url: string, signal: AbortSignal) =>
      download(network, url, { ...PAGE_LIMITS, signal }, async (page) => ({
        url: page.url.href,
        ...(await textOf(page, signal)),
      })).catch(refuse),
  }),
});
