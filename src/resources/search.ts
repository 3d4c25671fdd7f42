import { z } from "zod";
import { htmlToText } from "../analyzers/html.ts";
import type { SearchResult } from "./capabilities.ts";
import { Unreachable } from "./source.ts";
import { address, resourceType, secret } from "./type.ts";
import { explained, explaining, succeeded } from "./web-api/failures.ts";
import { below } from "./web-api/requests.ts";
import { retrying } from "./web-api/retries.ts";

const BRAVE = "https://api.search.brave.com";
const RESULTS = 10;

const text = z.string().catch("");

const searxngReply = z.object({
  results: z.array(z.object({ title: text, url: text, content: text })),
  unresponsive_engines: z.array(z.unknown()).default([]),
});

/** `web` is left out when nothing is found. */
const braveReply = z.object({
  type: z.literal("search"),
  web: z.object({ results: z.array(z.object({ title: text, url: text, description: text })) }).optional(),
});

const PROVIDERS = {
  searxng: {
    advice: { 401: "The key was refused.", 403: "Add json to search.formats in SearXNG's settings.yml." },
    request: (base: string, q: string) => below(base.replace(/\/search\/?$/, ""), "search", { q, format: "json" }),
    headers: (key: string) => ({ authorization: `Bearer ${key}` }),
    results(reply: unknown): SearchResult[] {
      const { results, unresponsive_engines } = searxngReply.parse(reply);
      if (results.length === 0 && unresponsive_engines.length > 0) {
        throw new Unreachable(`SearXNG found nothing, and ${unresponsive_engines.length} of its engines failed.`);
      }
      return results.map(({ title, url, content }) => ({ title, url, snippet: content }));
    },
  },
  brave: {
    advice: { 401: "The key was refused.", 422: "The key or the query was refused." },
    request(base: string, query: string) {
      // Brave refuses more than 50 words or 400 characters.
      const q = query.split(/\s+/, 50).join(" ").slice(0, 400);
      return below(base, "res/v1/web/search", { q, count: String(RESULTS), text_decorations: "false" });
    },
    headers: (key: string) => ({ "x-subscription-token": key }),
    results: (reply: unknown): Promise<SearchResult[]> =>
      Promise.all(
        (braveReply.parse(reply).web?.results ?? []).map(async ({ title, url, description }) => {
          return { title, url, snippet: await htmlToText(description) };
        }),
      ),
  },
};

export const search = resourceType({
  type: "search",
  summary: "A web search engine for the agent: SearXNG or Brave.",
  settings: z
    .strictObject({
      provider: z.enum(["searxng", "brave"]).describe("The kind of engine."),
      base_url: address(`The engine's address. Brave's is ${BRAVE} unless this is set.`).optional(),
      api_key: secret("Brave's key, or a bearer token for a proxy in front of SearXNG.").optional(),
    })
    .refine(({ provider, base_url }) => provider !== "searxng" || base_url, "SearXNG needs a base_url.")
    .refine(({ provider, api_key }) => provider !== "brave" || api_key, "Brave needs an api_key."),

  connect({ provider, base_url = BRAVE, api_key }, { network }) {
    const engine = PROVIDERS[provider];
    const explain = explaining(base_url, "search results", engine.advice);

    async function ask(query: string, signal: AbortSignal) {
      if (!query) return [];
      const fetch = retrying(network, { signal, seconds: 20, megabytes: 5 });
      const headers = { accept: "application/json", ...(api_key && engine.headers(api_key)) };
      const response = succeeded(await fetch(engine.request(base_url, query), { headers }));
      return (await engine.results(await response.json())).filter(({ url }) => /^https?:/.test(url)).slice(0, RESULTS);
    }

    const search = (query: string, signal: AbortSignal) => explained(explain, signal, ask(query.trim(), signal));
    return { search, check: (signal) => search("weather", signal).then(() => undefined) };
  },
});
