import { type Analysis, api, byId, type Feed } from "./client.ts";

export const useFeed = (id: number) => api.useQuery("get", "/feeds/{id}", byId(id), { meta: { follows: id } });

export const useActivity = (refetchInterval?: number) =>
  api.useQuery("get", "/activity", {}, { meta: { follows: "any" }, refetchInterval });

export const useResources = () => api.useQuery("get", "/resources", {}, { select: ({ resources }) => resources });

export const referenceOf = ({ references }: Feed, role: Feed["references"][number]["role"]) =>
  references.find((reference) => reference.role === role && !reference.gone);

export const isOpen = ({ status }: Pick<Analysis, "status">) => status === "queued" || status === "running";

export const feedPage = (id: number) => `/feeds/${id}`;
export const tagPage = (tag: string) => `/?${new URLSearchParams({ tag }).toString()}`;

export const BACKEND = "openai-compatible";

/** Undefined until that is known, and for a token that may not list resources. */
export const useHasModel = () => useResources().data?.some(({ type, archived }) => type === BACKEND && !archived);
