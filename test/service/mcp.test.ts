import { expect, test } from "@jest/globals";
import { connected } from "../support/mcp-client.ts";
import { useService } from "../support/service.ts";

const service = useService();

test("the SDK's client searches, reads, computes and tags, and sees only its own tenant", async () => {
  const api = await service.tenant();
  const { feed } = await api.analyze("dues.csv", "Port,Amount\nOslo,10.5\nBergen,4\nOslo,7\n");
  const feed_id = feed.id;
  const { call, tools } = await connected(api);
  expect(tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint, annotations?.openWorldHint])).toEqual([
    ["search", true, false],
    ["feed", false, false],
    ["connect", false, false],
    ["resource", false, true],
  ]);

  expect(await call("search", { query: "bergen" })).toMatchObject({ isError: false, results: [{ feed_id }] });
  expect(await call("feed", { do: "read", feed_id })).toMatchObject({
    text: expect.stringContaining("Bergen"),
    tables: [{ sheet: expect.any(String), columns: ["Port", "Amount"], rows: 3 }],
  });
  const sum = { do: "compute", feed_id, op: "sum", column: "Amount" };
  expect(await call("feed", { ...sum, where: { Port: "Oslo" } })).toEqual({ isError: false, value: 17.5, rows: 2 });
  expect(await call("feed", { ...sum, column: "Price" })).toEqual({
    isError: true,
    error: expect.stringContaining("Amount"),
  });
  await call("connect", { feed_id, tags: ["Harbour dues"] });
  expect((await api.get(`/feeds/${feed_id}`)).tags).toEqual(["harbour dues"]);

  const stranger = await connected(await service.tenant());
  expect(await stranger.call("search", { query: "bergen" })).toMatchObject({ total: 0 });
  expect(await stranger.call("feed", sum)).toEqual({ isError: true, error: `There is no feed ${feed_id}.` });
});

test("a read-only token is offered no writing, and cannot write", async () => {
  const api = await service.tenant();
  const { feed } = await api.analyze("a.txt", "alpha");
  const { token } = await api.post("/tokens", { name: "reader", scopes: ["xixo:catalog:read", "xixo:web:read"] });
  const { call, tools } = await connected({ url: api.url, token });
  expect(
    tools.map(({ name, annotations, inputSchema }) => [name, annotations?.readOnlyHint, inputSchema.properties?.do]),
  ).toEqual([
    ["search", true, undefined],
    ["feed", true, { type: "string", enum: ["read", "compute"] }],
    ["resource", true, { type: "string", enum: ["search", "read", "tools"] }],
  ]);

  const refused = { isError: true, error: expect.stringContaining("lacks the scope") };
  for (const action of ["rename", "note", "analyze", "place"]) {
    expect(await call("feed", { do: action, feed_id: feed.id, title: "Changed", body: "New" })).toEqual(refused);
  }
  expect(await call("resource", { do: "keep", key: "files", path: "a.txt" })).toEqual(refused);
  expect(await call("connect", { feed_id: feed.id, tags: ["new"] })).toMatchObject({ isError: true });
  expect((await api.get("/feeds")).feeds).toEqual([feed]);
});

test("a request needs a known token, a bounded body and no foreign origin", async () => {
  const api = await service.tenant();
  const mcp = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  const statusOf = async (body, headers = {}) => (await api.call("POST", "/mcp", body, { ...mcp, ...headers })).status;
  expect(await statusOf(ping, { origin: api.url })).toBe(200);
  expect(await statusOf(ping, { origin: "http://localhost:1" })).toBe(403);
  expect(await statusOf(ping, { authorization: "" })).toBe(401);
  expect(await statusOf(ping, { authorization: "Bearer unknown" })).toBe(401);
  expect(await statusOf("{")).toBe(400);
  expect(await statusOf(" ".repeat(9 * 2 ** 20))).toBe(413);
  expect((await api.call("GET", "/mcp")).status).toBe(405);
});
