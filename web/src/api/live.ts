// Keeps the screen up to date from one event stream, since a browser opens only six connections to a host.
import { useDocumentVisibility } from "@mantine/hooks";
import type { Query } from "@tanstack/react-query";
import { useEffect } from "react";
import { queries, SESSION } from "./queries.ts";

const FEED_REST_MS = 250;
const LIST_REST_MS = 1500;
const RECONNECT_MS = 3000;
/** A list is fetched again page by page, so one that has been scrolled further than this keeps still. */
const MOST_LIVE_PAGES = 3;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const pagesIn = ({ state }: Query) => (state.data as { pages?: unknown[] } | undefined)?.pages?.length ?? 1;

/** Fetches what follows each subject that it is told of. It rests between rounds, so a slow service is asked less. */
function refresher(restMs: number): (subject: number | "any") => void {
  let due = new Set<unknown>();
  let working = false;

  async function work() {
    working = true;
    while (due.size > 0) {
      const subjects = due;
      due = new Set();
      const predicate = (query: Query) => subjects.has(query.meta?.follows) && pagesIn(query) <= MOST_LIVE_PAGES;
      // A request that is under way may have been answered before the event.
      await queries.refetchQueries({ predicate, fetchStatus: "fetching" }, { cancelRefetch: false });
      await queries.invalidateQueries({ predicate }, { cancelRefetch: false });
      await sleep(restMs);
    }
    working = false;
  }

  return (subject) => {
    due.add(subject);
    if (!working) void work();
  };
}

const refreshFeed = refresher(FEED_REST_MS);
const refreshLists = refresher(LIST_REST_MS);

function follow(): () => void {
  let stream: EventSource;
  let retry: number | undefined;

  function open() {
    stream = new EventSource("/events");
    // Whatever happened while there was no stream is not sent.
    stream.onopen = () => {
      if (queries.getQueryState(SESSION.queryKey)?.error) void queries.invalidateQueries();
      for (const { meta } of queries.getQueryCache().getAll()) if (meta?.follows) refreshFeed(meta.follows);
    };
    stream.onmessage = ({ data }: MessageEvent<string>) => {
      refreshFeed((JSON.parse(data) as { feed_id: number }).feed_id);
      refreshLists("any");
    };
    // The browser's own reconnecting gives up at the first error status, such as a proxy's during a restart.
    stream.onerror = () => {
      stream.close();
      void queries.invalidateQueries(SESSION);
      retry = window.setTimeout(open, RECONNECT_MS);
    };
  }

  open();
  return () => {
    clearTimeout(retry);
    stream.close();
  };
}

/** A tab in the background gives its connection up, or six tabs would leave none for anything else. */
export function useLiveUpdates(): void {
  const visible = useDocumentVisibility() === "visible";
  useEffect(() => (visible ? follow() : undefined), [visible]);
}
