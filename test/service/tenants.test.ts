import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { ALLOW_LOOPBACK, withBackend } from "../support/backends.ts";
import { clientFor } from "../support/client.ts";
import { connected } from "../support/mcp-client.ts";
import { useService } from "../support/service.ts";

const service = useService(ALLOW_LOOPBACK);
const WORDS = ["harbour", "lantern", "herring"];

async function streamOf({ url, token }) {
  const response = await fetch(`${url}/events`, { headers: { authorization: `Bearer ${token}` } });
  async function first() {
    let heard = "";
    for await (const chunk of response.body ?? []) {
      const data = /^data: (.*)\n/m.exec((heard += Buffer.from(chunk).toString()))?.[1];
      if (data) return JSON.parse(data);
    }
  }
  return { first };
}

async function operations() {
  const { paths } = await service.owner.get("/openapi.json");
  return Object.keys(paths).flatMap((path) =>
    Object.keys(paths[path]).map((method) => ({ path, method: method.toUpperCase(), ...paths[path][method] })),
  );
}
const send = (api, { method, path }, id, body = {}) =>
  api.call(method, path.replace(/{\w+}/g, id), method === "GET" ? undefined : body);

describe("a token", () => {
  test("is needed by every route but /up, /openapi.json and /session, with the scope that it documents", async () => {
    const api = await service.tenant();
    const lacking = await api.post("/tokens", { name: "web", scopes: ["xixo:web:read"] });
    const routes = await operations();
    expect(routes.filter(({ security }) => security.length === 0).map(({ path }) => path)).toEqual([
      "/up",
      "/openapi.json",
      ...Array(3).fill("/session"),
    ]);
    for (const route of routes.filter(({ security }) => security.length > 0)) {
      const replies = await Promise.all(["", "wrong", lacking.token].map((t) => send(clientFor(api.url, t), route, 1)));
      expect(replies.map(({ status }) => status)).toEqual([401, 401, 403]);
      expect(replies[2].body.error.message).toContain(route.security[0].token[0]);
    }
  });

  test("that may only write is shown nothing of a feed", async () => {
    const api = await service.tenant();
    const { token } = await api.post("/tokens", { name: "scanner", scopes: ["xixo:catalog:write"] });
    const scanner = clientFor(api.url, token);
    const { feed_id } = await scanner.post("/notes", { body: "Private." });
    await api.post(`/feeds/${feed_id}/tags`, { tags: ["secret"] });

    const showing = (await operations()).filter(({ responses }) =>
      /schemas\/(Feed|Tag|Analysis)"/.test(JSON.stringify(responses)),
    );
    expect(showing.map(({ operationId }) => operationId)).toContain("setFeedTimeout");
    for (const route of showing)
      expect([route.path, (await send(scanner, route, feed_id)).status]).toEqual([route.path, 403]);
    const { call } = await connected(scanner);
    expect(JSON.stringify(await call("connect", { feed_id, tags: ["scanned"] }))).not.toContain("secret");
    expect((await api.get(`/feeds/${feed_id}`)).tags).toEqual(["scanned", "secret"]);
  });

  test("is stored only as a hash, gives no scope that it lacks, and stops working when revoked", async () => {
    const api = await service.tenant();
    const made = await api.post("/tokens", { name: "reader", scopes: ["xixo:catalog:read"] });
    expect(JSON.stringify(await service.sql("select * from tokens"))).not.toContain(made.token);
    expect((await api.call("POST", "/tokens", { name: "root", scopes: ["xixo:admin"] })).status).toBe(403);

    const reader = clientFor(api.url, made.token);
    expect((await reader.call("GET", "/feeds")).status).toBe(200);
    expect((await service.owner.call("DELETE", "/tokens/1")).body.error.code).toBe("owner_token");
    await api.call("DELETE", `/tokens/${made.id}`);
    expect((await reader.call("GET", "/feeds")).status).toBe(401);
  });
});

describe("a tenant", () => {
  test("is made only by an admin, once for each key", async () => {
    const made = await service.owner.call("POST", "/tenants", { key: "acme" });
    expect([made.status, made.body.key]).toEqual([201, "acme"]);
    expect((await service.owner.call("POST", "/tenants", { key: "acme" })).body.error.code).toBe("key_taken");
    const acme = clientFor(service.owner.url, made.body.token);
    expect((await acme.call("POST", "/tenants", { key: "other" })).status).toBe(403);
  });

  test("is shown nothing of another's by any route, tool, search, count, stream or duplicate check", async () => {
    const ours = await service.tenant();
    const { api: theirs, machine } = await withBackend(service, { models: { smart: "large", embedding: "vectors" } });
    const { feed: own } = await ours.analyze("harbour.txt", "harbour");
    const [routes, { call }, events] = [await operations(), await connected(ours), await streamOf(ours)];
    const lists = routes.filter(
      ({ method, path, security }) =>
        method === "GET" &&
        !/{|^\/events/.test(path) &&
        security.some(({ token }) => token && token[0] !== "xixo:admin"),
    );
    const viewOf = (api) =>
      Promise.all(
        lists.flatMap(({ path }) => (path.startsWith("/search") ? WORDS : [""]).map((q) => api.get(`${path}?q=${q}`))),
      );
    const ourView = async () => [
      await viewOf(ours),
      await Promise.all(WORDS.map((query) => call("search", { query }))),
      await call("resource", { do: "list" }),
    ];
    const before = await ourView();

    const word = fc.constantFrom(...WORDS);
    const holdings = fc.record({
      name: word,
      tag: word,
      text: fc.array(word, { minLength: 1 }),
      extension: fc.constantFrom("txt", "csv", "pdf"),
    });
    let round = 0;
    await fc.assert(
      fc.asyncProperty(holdings, async ({ name, tag, text, extension }) => {
        const [path, bytes, key] = [
          `${name}/${++round}.${extension}`,
          `${text.join("\n")}\n${round}`,
          `${name}${round}`,
        ];
        const rule = await theirs.post("/rules", { name, conditions: { path: name }, actions: { tags: [tag] } });
        const { feed, analysis } = await theirs.analyze(path, bytes);
        await theirs.attach("web", key, {});
        const ids = {
          ...{
            feeds: feed.id,
            analyses: analysis.id,
            references: feed.references[0].id,
            rules: rule.id,
            tags: tag,
            resources: key,
          },
          runs: (await theirs.get(`/runs/${(await theirs.post(`/rules/${rule.id}/apply`)).run_id}?wait=100`)).id,
          asks: (await theirs.ended(await theirs.post("/asks", { question: name }))).feed_id,
          addresses: (await theirs.post("/addresses", { key, prompt: name })).feed_id,
          tokens: (await theirs.post("/tokens", { name, scopes: ["xixo:web:read"] })).id,
        };

        const bodies = {
          setFeedTimeout: { seconds: 60 },
          compute: { op: "count" },
          tagFeed: { tags: ["a"] },
          connectFeeds: { feeds: [own.id] },
          renameFeed: { title: "a" },
          renameTag: { name: "a" },
          mergeTag: { into: tag },
          keep: { path },
        };
        for (const route of routes.filter((one) => one.path.includes("{"))) {
          const id = ids[route.path.split("/")[1]];
          expect([
            route.operationId,
            Boolean(id),
            (await send(ours, route, id, bodies[route.operationId])).status,
          ]).toEqual([route.operationId, true, 404]);
        }
        const naming = async (feed_id, analysis_id) => {
          const replies = [
            await ours.call("POST", `/feeds/${own.id}/connections`, { feeds: [feed_id] }),
            await ours.call("POST", "/rules", { name, conditions: { path }, actions: { connect: [feed_id] } }),
            await ours.call("POST", "/asks", { question: name, feed_id }),
            await ours.call("POST", "/analyses/replay", { feed_id }),
            await ours.call("GET", `/feeds?connected_to=${feed_id}`),
            await ours.call("GET", `/analyses?feed_id=${feed_id}`),
            await ours.call("GET", `/events?analysis_id=${analysis_id}`),
            ...(await Promise.all(
              ["read", "analyze"].map(async (action) => ({ body: await call("feed", { do: action, feed_id }) })),
            )),
            { body: await call("feed", { do: "compute", op: "count", feed_id }) },
            { body: await call("connect", { feed_id, tags: [tag] }) },
          ];
          return JSON.stringify(replies.map(({ body }) => body)).replace(/(feed|analysis|address) \d+/gi, "$1");
        };
        expect(await naming(feed.id, analysis.id)).toBe(await naming(2 ** 40, 2 ** 40));
        expect(await ourView()).toEqual(before);
        expect(await theirs.get(`/feeds/${feed.id}`)).toMatchObject({
          title: feed.title,
          tags: feed.tags,
          timeout_seconds: null,
        });

        const twin = await (await service.tenant()).analyze(path, bytes);
        expect([twin.feed.id === feed.id, twin.feed.summary, twin.analysis.log.join()]).toEqual([
          false,
          null,
          expect.not.stringContaining("cached"),
        ]);
      }),
      { seed: 1, numRuns: 4, endOnFailure: true },
    );

    expect(machine.calls.length).toBeGreaterThan(0);
    const { analysis_id } = await ours.upload("last.txt", "last");
    expect(await events.first()).toMatchObject({ analysis_id });
  });

  test("is confined by Postgres in every table that its role can read", async () => {
    const tables = await service.sql(`
      select relname, relrowsecurity from pg_class
      where relkind = 'r' and relnamespace = 'public'::regnamespace and has_table_privilege('xixo_tenant', oid, 'select')`);
    expect(tables.map(({ relname }) => relname)).toEqual(expect.arrayContaining(["feeds", "passages", "tenants"]));
    expect(tables.filter(({ relrowsecurity }) => !relrowsecurity)).toEqual([]);
    const role = await service.sql("select rolsuper, rolbypassrls from pg_roles where rolname = 'xixo_tenant'");
    expect(role).toEqual([{ rolsuper: false, rolbypassrls: false }]);
  });
});

test("the OpenAPI document names operations as clients know them", async () => {
  expect((await operations()).map(({ operationId }) => operationId)).toEqual(
    expect.arrayContaining(["addNote", "analyzeFeed", "setFeedTimeout", "cancelAnalysis", "analysisProgressed"]),
  );
});

test.each([
  ["/feeds/abc", 404],
  ["/feeds/99999999999999999999", 404],
  ["/nothing", 404],
  ["/feeds?limit=0", 422],
  ["/feeds?tag=%00", 200],
  ["/analyses?status=asleep", 422],
  ["/search", 422],
])("GET %s answers %d", async (path, status) => {
  expect((await service.owner.call("GET", path)).status).toBe(status);
});
