import { describe, expect, test } from "@jest/globals";
import { search } from "../../src/resources/search.ts";
import { connected } from "../support/connections.ts";
import { NEVER, whyUnreachable } from "../support/source-contract.ts";
import { startStandIn } from "../support/stand-in.ts";

async function engine(provider, reply, path = "") {
  const server = await startStandIn(() => reply);
  const settings = { provider, base_url: server.url + path, ...(provider === "brave" && { api_key: "hush" }) };
  const connection = connected(search, settings);
  return { server, ask: (query) => connection.search(query, NEVER) };
}

describe("SearXNG", () => {
  test("gives its first ten results, from below its own path", async () => {
    const results = Array.from({ length: 12 }, (_, n) => ({ title: `Tide ${n}`, url: `https://port.example/${n}` }));
    const body = { results: [{ ...results[0], content: "3 < 4" }, ...results.slice(1)] };
    const { server, ask } = await engine("searxng", { body }, "/searx/");
    const found = await ask("tides & currents");
    expect(found).toEqual(results.slice(0, 10).map((result, n) => ({ ...result, snippet: n ? "" : "3 < 4" })));
    expect(server.requests).toMatchObject([
      { path: "/searx/search", query: { q: "tides & currents", format: "json" } },
    ]);
  });

  test.each([
    [{ status: 403 }, "Add json to search.formats"],
    [{ body: { results: [], unresponsive_engines: [["bing", "timeout"]] } }, "1 of its engines failed"],
    [{ body: "<html>" }, "did not send search results"],
  ])("says why it has no results (%#)", async (reply, why) => {
    expect(await whyUnreachable((await engine("searxng", reply)).ask("tides"))).toContain(why);
  });
});

describe("Brave", () => {
  test("gives results without markup, after its rate limit", async () => {
    const result = { title: "Tides", url: "https://port.example/" };
    const results = [{ ...result, description: "Today&#x27;s <strong>tides</strong>" }];
    const { server, ask } = await engine("brave", { body: { type: "search", web: { results } } });
    server.next.push({ status: 429 });
    expect(await ask("tides")).toEqual([{ ...result, snippet: "Today's tides" }]);
    expect(server.requests[1]).toMatchObject({
      path: "/res/v1/web/search",
      headers: { "x-subscription-token": "hush" },
    });
  });

  test("is sent no more words than it takes, and may find nothing", async () => {
    const { server, ask } = await engine("brave", { body: { type: "search" } });
    expect(await ask("ebb ".repeat(80))).toEqual([]);
    expect(server.requests[0].query.q).toBe("ebb ".repeat(50).trim());
  });

  test("says that its key was refused, and not what the key is", async () => {
    const { server, ask } = await engine("brave", { status: 422, body: { error: { detail: "hush is invalid" } } });
    expect(await whyUnreachable(ask("tides"))).toBe(
      `${server.url} answered 422 (Unprocessable Entity). The key or the query was refused.`,
    );
  });
});

test("a search engine needs its address or its key", () => {
  const problems = ["searxng", "brave"].map((provider) => search.settings.safeParse({ provider }).error?.issues[0]);
  expect(problems).toMatchObject([{ message: "SearXNG needs a base_url." }, { message: "Brave needs an api_key." }]);
});
