// What the catalog shows: the feeds or the search results that meet its filter.
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { useLocation } from "react-router";
import { client, dataOf, type Feed, PAGED, type Reply } from "../api/client.ts";
import { referenceOf } from "../api/feeds.ts";
import { line } from "../parts/wording.ts";
import { isNarrowed, useFilter } from "./filter.ts";

type Result = Omit<Reply<"/search">["results"][number], "marks"> & { marks: number[][] };

export interface Entry extends Pick<Feed, "id" | "type" | "mime" | "title" | "tags"> {
  thumbnailId?: number | null;
  excerpt?: string | null;
  date: string;
  size?: number | null;
  /** The summary, or the passage that matched and where that is. */
  text?: string | null;
  marks?: Result["marks"];
  where?: string;
  busy?: boolean;
  gone?: boolean;
}

const PAGE_SIZE = 60;

const fromFeed = (feed: Feed): Entry => ({
  ...{ id: feed.id, type: feed.type, mime: feed.mime, title: feed.title, tags: feed.tags, size: feed.size },
  thumbnailId: referenceOf(feed, "thumbnail")?.id,
  date: feed.date,
  excerpt: feed.excerpt,
  text: feed.summary,
  busy: feed.open_analysis_id !== null,
  gone: feed.references.some(({ role, gone }) => role === "original" && gone),
});

const fromResult = ({ feed_id, thumbnail_id, snippet, page, label, ...result }: Result): Entry => ({
  ...{ ...result, id: feed_id, thumbnailId: thumbnail_id, text: snippet },
  where: line(page !== null && `page ${page}`, label),
});

export function useListing() {
  const { q, ...filter } = useFilter();
  // A search by meaning calls a model, which a slow machine cannot do for each key that is pressed.
  const typing = (useLocation().state as { typing?: boolean } | null)?.typing === true;

  const query = useInfiniteQuery({
    queryKey: ["catalog", filter, q, q && typing],
    async queryFn({ pageParam, signal }) {
      const page = { ...filter, limit: PAGE_SIZE, after: pageParam ?? undefined };
      if (q) {
        const params = { query: { ...page, q, meaning: typing ? "false" : undefined } };
        const { results, ...rest } = await dataOf(client.GET("/search", { params, signal }));
        return { ...rest, entries: results.map(fromResult) };
      }
      // One mailbox would otherwise bury everything else under its messages. A filter or a search finds them.
      const params = { query: { ...page, top_level: isNarrowed({ q, ...filter }) ? undefined : "true" } };
      const { feeds, ...rest } = await dataOf(client.GET("/feeds", { params, signal }));
      return { ...rest, entries: feeds.map(fromFeed) };
    },
    initialPageParam: null as number | null,
    getNextPageParam: PAGED.getNextPageParam,
    placeholderData: keepPreviousData,
    // A long list is not fetched again for going to an item and back, only for a change.
    staleTime: ({ state }) => ((state.data?.pages.length ?? 0) > 1 ? Infinity : 0),
    meta: { follows: "any" },
  });

  const pages = query.data?.pages;
  // A ranking can shift between two pages, and give one feed twice.
  const entries = useMemo(
    () => [...new Map(pages?.flatMap(({ entries }) => entries).map((entry) => [entry.id, entry])).values()],
    [pages],
  );
  return { query, entries, total: pages?.[0]?.total, exact: pages?.[0]?.exact };
}
