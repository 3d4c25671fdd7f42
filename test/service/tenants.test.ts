import { describe, expect, test } from "@jest/globals";
import { clientFor } from "../support/client.ts";
import { useService } from "../support/service.ts";

const service = useService();

async function operations() {
  const { paths } = await service.owner.get("/openapi.json");
  return Object.keys(paths).flatMap((path) =>
    Object.keys(paths[path]).map((method) => ({ path, method: method.toUpperCase(), ...paths[path][method] })),
  );
}
const send = (api, { method, path }, id, body = {}) =>
  api.call(method, path.replace(/{\w+}/g, id), method === "GET" ? undefined : body);

describe("a token", () => {
  test("is needed by every route but /up and /openapi.json, with the scope that the route documents", async () => {
    const api = await service.tenant();
    const lacking = await api.post("/tokens", { name: "web", scopes: ["xixo:web:read"] });
    const routes = await operations();
    expect(routes.filter(({ security }) => security.length === 0).map(({ path }) => path)).toEqual([
      "/up",
      "/openapi.json",
    ]);
    for (const route of routes.filter(({ security }) => security.length > 0)) {
      const replies = await Promise.all(["", "wrong", lacking.token].map((t) => send(clientFor(api.url, t), route, 1)));
      expect(replies.map(({ status }) => status)).toEqual([401, 401, 403]);
      expect(replies[2].body.error.message).toContain(route.security[0].token[0]);
    }
  });

  test("is stored only as a hash, gives no scope that it lacks, and stops working when revoked", async () => {
    const api = await service.tenant();
    const made = await api.post("/tokens", { name: "reader", scopes: ["xixo:catalog:read"] });
    expect(JSON.stringify(await service.sql("select * from tokens"))).not.toContain(made.token);
    expect((await api.call("POST", "/tokens", { name: "root", scopes: ["xixo:admin"] })).status).toBe(403);

    const reader = clientFor(api.url, made.token);
    expect((await reader.call("GET", "/feeds")).status).toBe(200);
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

  test("sees nothing of another's", async () => {
    const [theirs, ours] = [await service.tenant(), await service.tenant()];
    const { feed, analysis } = await theirs.analyze("secret.txt", "combination");
    const [token] = (await theirs.get("/tokens")).tokens;
    const asked = await theirs.post("/addresses", { key: "bills", prompt: "List them." });
    const ids = {
      addresses: asked.feed_id,
      feeds: feed.id,
      analyses: analysis.id,
      references: feed.references[0].id,
      tokens: token.id,
    };

    for (const route of (await operations()).filter(({ path }) => path.includes("{id}"))) {
      const body = { timeout: { seconds: 60 }, compute: { op: "count" }, tags: { tags: ["a"] } }[
        route.path.split("/").at(-1)
      ];
      const { status } = await send(ours, route, ids[route.path.split("/")[1]] ?? 2 ** 31, body);
      expect([route.operationId, status]).toEqual([route.operationId, 404]);
    }
    expect((await ours.call("GET", `/events?analysis_id=${analysis.id}`)).status).toBe(404);
    for (const list of ["/feeds", "/feeds?type=mime", "/analyses", "/search?q=combination", "/search?q=secret"]) {
      expect((await ours.get(list)).total).toBe(0);
    }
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
