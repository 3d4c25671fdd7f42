import type { PageObjectResponse as Page } from "@notionhq/client";
import { z } from "zod";
import { address, resourceType, secret } from "../type.ts";
import { absentOn, explaining } from "../web-api/failures.ts";
import { entriesOf, recordsFrom } from "../web-api/records.ts";
import { sentAt } from "../web-api/requests.ts";
import { type Patience, retrying, WALK_PATIENCE } from "../web-api/retries.ts";
import { asListed, SETTLED_MS } from "./pages.ts";

interface Cursor {
  /** Null after the last page, from which a walk that was cut off starts again. */
  next: string | null;
  startedAt: number;
  cutShort: boolean;
}

/** Newest first, so that a search that Notion cuts short leaves out the oldest. */
const SEARCH = {
  filter: { property: "object", value: "page" },
  sort: { timestamp: "last_edited_time", direction: "descending" },
} as const;

const ADVICE = { 401: "The token was refused.", 403: "The integration needs the capability to read content." };
const CUT_SHORT = "Notion lists only the most recently edited of so many pages. Older ones can be kept one by one.";

const isLive = (found: object): found is Page => "url" in found && !(found as Page).in_trash;

export const notion = resourceType({
  type: "notion",
  summary: "The Notion pages that are shared with an integration, with their properties and blocks.",
  settings: z.strictObject({
    token: secret("The integration's secret."),
    base_url: address("The API's address.").default("https://api.notion.com"),
  }),

  connect({ token, base_url }, { network }) {
    async function open(patience: Patience) {
      const { Client, LogLevel } = await import("@notionhq/client");
      const fetch = retrying(network, patience);
      let now = Date.now();
      const client = new Client({
        ...{ auth: token, baseUrl: base_url.replace(/\/+$/, ""), logLevel: LogLevel.ERROR },
        // Its timer would count the waits for a rate limit.
        ...{ retry: false, timeoutMs: 2 * WALK_PATIENCE * 1000 },
        async fetch(url, init) {
          const response = await fetch(url, init);
          now = sentAt(response.headers.get("date"));
          return response;
        },
      });

      async function search(start_cursor?: string | null, page_size = 100) {
        const { results, next_cursor, request_status } = await client.search({ ...SEARCH, start_cursor, page_size });
        const cutShort = request_status?.type === "incomplete";
        return { pages: results.filter(isLive), next: next_cursor, cutShort, at: now };
      }
      return { client, search, listed: (page: Page) => asListed(client, page, now) };
    }

    return recordsFrom({
      explain: explaining(base_url, "what Notion's API sends", ADVICE),

      async check(signal) {
        const { pages, next } = await (await open({ signal })).search(undefined, 1);
        return pages.length > 0 || next ? undefined : "No page is shared with the integration yet.";
      },

      // Sharing or deleting a page is no edit, so every walk lists them all.
      async *walk(from, signal) {
        const { search, listed } = await open({ signal, patience: WALK_PATIENCE });
        async function pageOf(pages: Page[], cursor: Cursor) {
          return { entries: await entriesOf(pages.map(listed), from.known), cursor };
        }

        const saved = from.cursor as Cursor | undefined;
        // A saved cursor may have expired.
        let found = (saved?.next && (await search(saved.next).catch(absentOn(400)))) || (await search());
        const isPaged = saved !== undefined || found.next !== null;
        const cursor = { startedAt: found.at, cutShort: false, ...saved };
        for (; ; found = await search(found.next)) {
          cursor.cutShort ||= found.cutShort;
          yield await pageOf(found.pages, { ...cursor, next: found.next });
          if (!found.next) break;
        }

        // A page that was edited meanwhile moved to the front, and would be taken for gone.
        const isNew = (page: Page) => Date.parse(page.last_edited_time) > cursor.startedAt - SETTLED_MS;
        const edited = isPaged ? (await search()).pages.filter(isNew) : [];
        if (edited.length > 0) yield await pageOf(edited, { ...cursor, next: found.next });
        return { complete: !cursor.cutShort, problem: cursor.cutShort ? CUT_SHORT : undefined };
      },

      async locate(given, signal) {
        const { extractPageId } = await import("@notionhq/client");
        // A page that is open beside its database is in `p`, and the path names what is behind it.
        const page_id = extractPageId(URL.parse(given)?.searchParams.get("p") ?? given);
        if (!page_id) return undefined;
        const { client, listed } = await open({ signal });
        // The id of a database is answered with 400.
        const page = await client.pages.retrieve({ page_id }).catch(absentOn(400, 404));
        return page && isLive(page) ? listed(page) : undefined;
      },
    });
  },
});
