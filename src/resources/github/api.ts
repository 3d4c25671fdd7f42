import type { Network } from "../../net/network.ts";
import { sentAt } from "../web-api/requests.ts";
import { type Patience, retrying } from "../web-api/retries.ts";

export type Api = Awaited<ReturnType<typeof openApi>>;
export type Query = Record<string, string>;

interface Settings {
  base_url: string;
  repository: string;
  token?: string;
}

/** GitHub asks for a minute's rest after a secondary limit, which only the message may tell from a refusal. */
function limitedFor({ status, headers }: Response, body: Buffer): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  if (headers.get("x-ratelimit-remaining") === "0") {
    return Math.max(Number(headers.get("x-ratelimit-reset")) - sentAt(headers.get("date")) / 1000, 0) + 1;
  }
  return status === 429 || headers.has("retry-after") || body.includes("rate limit") ? 60 : undefined;
}

/** Only the query of the next page's link is used, so no link can lead the token elsewhere. */
function nextQuery(link = ""): Query | undefined {
  const next = URL.parse(/<([^<>]+)>;\s*rel="next"/.exec(link)?.[1] ?? "");
  return next ? Object.fromEntries(next.searchParams) : undefined;
}

/** Requests to one repository. */
export async function openApi({ base_url, repository, token }: Settings, network: Network, patience: Patience) {
  const { request } = await import("@octokit/request");
  const send = request.defaults({
    baseUrl: base_url.replace(/\/+$/, ""),
    headers: { "x-github-api-version": "2022-11-28", ...(token && { authorization: `Bearer ${token}` }) },
    request: { fetch: retrying(network, { ...patience, limitedFor }) },
  });

  async function get(path: string, query: Query = {}) {
    const reply = await send(`GET /repos/${repository}${path}?${String(new URLSearchParams(query))}`);
    const data: unknown = reply.data;
    if (!reply.headers["content-type"]?.includes("json") || typeof data !== "object")
      throw new Error("The reply is not JSON.");
    return { data, next: nextQuery(reply.headers.link), at: sentAt(reply.headers.date) };
  }

  async function* all<T>(path: string): AsyncGenerator<T> {
    for (let query: Query | undefined = { per_page: "100" }; query;) {
      const { data, next } = await get(path, query);
      yield* data as T[];
      query = (data as T[]).length > 0 ? next : undefined;
    }
  }

  return { get, all };
}
