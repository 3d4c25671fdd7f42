// The catalog's filter lives in the page's address, so that it can be bookmarked and gone back to.
import { useSearchParams } from "react-router";
import { api, type Feed } from "../api/client.ts";

export function useFilter() {
  const [params] = useSearchParams();
  const one = (name: string) => params.get(name) || undefined;
  return {
    ...{ q: one("q"), type: one("type") as Feed["type"] | undefined, mime: one("mime"), tag: params.getAll("tag") },
    ...{ resource: one("resource"), from: one("from"), to: one("to") },
  };
}

export const isNarrowed = ({ q, tag, ...single }: ReturnType<typeof useFilter>) =>
  tag.length > 0 || Object.values(single).some(Boolean);

export function useChange() {
  const [, setParams] = useSearchParams();
  return (change: (params: URLSearchParams) => void) =>
    setParams((params) => {
      change(params);
      return params;
    });
}

/** Counting costs as much as the catalog is large, so it waits until a menu is open. */
export function useCounts(enabled: boolean, without: object) {
  const query = { ...useFilter(), ...without, meaning: "false" };
  return api.useQuery("get", "/search/counts", { params: { query } }, { enabled });
}
