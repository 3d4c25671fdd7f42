import { z } from "zod";
import { address, resourceType } from "../type.ts";
import { explaining, succeeded } from "../web-api/failures.ts";
import { type Contents, entriesOf, hashOf, recordsFrom } from "../web-api/records.ts";
import { retrying } from "../web-api/retries.ts";
import { readFeed } from "./items.ts";

const PAGE = 100;
const ACCEPT = "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.5";

/** The headers that ask for the feed only if it has changed. */
type Since = Record<string, string>;

interface Cursor {
  /** An offset holds only while the feed lists the same items. */
  listing: string;
  offset: number;
}

function conditionsFrom({ headers }: Response): Since {
  const [etag, modified] = [headers.get("etag"), headers.get("last-modified")];
  return { ...(etag && { "if-none-match": etag }), ...(modified && { "if-modified-since": modified }) };
}

const asListed = ({ path, contents }: { path: string; contents: Contents }) => ({
  path,
  stamp: contents,
  load: () => contents,
});

export const rss = resourceType({
  type: "rss",
  summary: "The items of an RSS, Atom or JSON feed.",
  settings: z.strictObject({ url: address("The feed's address.") }),

  connect({ url }, { network }) {
    const request = (signal: AbortSignal, since?: Since) =>
      retrying(network, { signal, roams: true })(url, { headers: { accept: ACCEPT, ...since } });

    async function itemsOf(response: Response) {
      const bytes = Buffer.from(await succeeded(response).arrayBuffer());
      return readFeed(bytes, response.headers.get("content-type") ?? "", url);
    }

    return recordsFrom({
      explain: explaining(url, "a well-formed RSS, Atom or JSON feed"),
      check: async (signal) => ((await itemsOf(await request(signal))).length > 0 ? undefined : "The feed is empty."),

      // A feed shows only its newest items, so no walk is complete.
      async *walk({ cursor, since, known }, signal) {
        const response = await request(signal, since as Since | undefined);
        if (response.status === 304) return { complete: false, since };
        const items = (await itemsOf(response)).map(asListed);
        const listing = hashOf(items.map(({ stamp }) => stamp));
        const saved = cursor as Cursor | undefined;
        for (let start = saved?.listing === listing ? saved.offset : 0; start < items.length; start += PAGE) {
          const offset = start + PAGE;
          yield { entries: await entriesOf(items.slice(start, offset), known), cursor: { listing, offset } };
        }
        return { complete: false, since: conditionsFrom(response) };
      },

      async locate(given, signal) {
        const items = await itemsOf(await request(signal));
        const item = items.find(({ path, id, contents }) => [path, id, contents.url].includes(given));
        return item && asListed(item);
      },
    });
  },
});
