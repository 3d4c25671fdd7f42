import { notifications } from "@mantine/notifications";
import { MutationCache, QueryCache, QueryClient, useMutation } from "@tanstack/react-query";
import { api, Refused } from "./client.ts";

declare module "@tanstack/react-query" {
  interface Register {
    /** The query is fetched again when an analysis of this feed, or of any, makes progress. */
    queryMeta: { follows?: number | "any" };
  }
}

export const SESSION = api.queryOptions("get", "/session");

export function noticeSignOut(error: unknown): void {
  if (error instanceof Refused && error.status === 401) void queries.invalidateQueries(SESSION);
}

export const queries = new QueryClient({
  defaultOptions: {
    // A service on this machine is there whether or not the browser thinks that it is online.
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 2 && !(error instanceof Refused && error.status >= 400),
    },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({ onError: (error, { queryKey }) => queryKey[1] !== "/session" && noticeSignOut(error) }),
  // One change can show in many places, and only what is on the screen is fetched again at once.
  mutationCache: new MutationCache({ onSuccess: () => void queries.invalidateQueries(), onError: noticeSignOut }),
});

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const say = (message: string) => void notifications.show({ message });

/** A change that has no form in which to show its failure. */
export const useAction = <Given = void>(mutationFn: (given: Given) => Promise<unknown>) =>
  useMutation({
    mutationFn,
    onError: (error) => void notifications.show({ color: "red", message: messageOf(error), autoClose: 10_000 }),
  });
