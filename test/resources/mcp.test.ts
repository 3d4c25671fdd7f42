import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { describe, expect, test } from "@jest/globals";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { mcp } from "../../src/resources/mcp.ts";
import { Unreachable } from "../../src/resources/source.ts";
import { connected } from "../support/connections.ts";
import { NEVER, whyUnreachable } from "../support/source-contract.ts";
import { startStandIn } from "../support/stand-in.ts";

const said = (text) => ({ content: [{ type: "text", text }] });

function usualTools(server) {
  const inputSchema = { port: z.string() };
  server.registerTool("tide", { description: "High water.", inputSchema }, ({ port }) => ({
    content: [...said(`${port}: 06:40`).content, { type: "image", mimeType: "image/png", data: "AAAA" }],
  }));
  server.registerTool("flood", {}, () => said("x".repeat(11 * 2 ** 20)));
  server.registerTool("wait", {}, ({ signal }) => once(signal, "abort").then(() => said("")));
}

/** The SDK's own server, with a session for each client. */
async function toolServer(settings = {}, { offer = usualTools, enableJsonResponse = false } = {}) {
  const sessions = new Map();
  async function open() {
    const transport = new StreamableHTTPServerTransport({
      ...{ sessionIdGenerator: randomUUID, enableJsonResponse },
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    const server = new McpServer({ name: "harbour", version: "1" }, { capabilities: { tools: {} } });
    offer(server);
    await server.connect(transport);
    return transport;
  }
  const server = await startStandIn(async ({ headers, body }) => {
    if (headers.authorization !== "Bearer hush") return { status: 401, body: `No: ${headers.authorization}` };
    const transport = sessions.get(headers["mcp-session-id"]) ?? (await open());
    return (response) => transport.handleRequest(response.req, response, body ? JSON.parse(body) : undefined);
  });
  return { server, sessions, ...connected(mcp, { url: `${server.url}/mcp`, token: "hush", ...settings }) };
}

describe("an MCP server", () => {
  test.each([false, true])("lists and runs its tools, and keeps no session (JSON: %s)", async (enableJsonResponse) => {
    const { tools, callTool, sessions } = await toolServer({}, { enableJsonResponse });
    const [tide] = await tools(NEVER);
    expect(tide).toMatchObject({ name: "tide", description: "High water.", inputSchema: { required: ["port"] } });
    const text = "Brest: 06:40\n[image/png, not shown]";
    expect([await callTool("tide", { port: "Brest" }, NEVER), sessions.size]).toEqual([{ text, isError: false }, 0]);
  });

  test("may list its tools in pages, and refuse a call in the protocol", async () => {
    function offer({ server }) {
      server.setRequestHandler(ListToolsRequestSchema, ({ params }) => ({
        tools: [{ name: params?.cursor ?? "first", inputSchema: { type: "object" } }],
        nextCursor: params?.cursor ? undefined : "second",
      }));
      server.setRequestHandler(CallToolRequestSchema, () => Promise.reject(new Error("Not for hush")));
    }
    const { tools, callTool } = await toolServer({}, { offer });
    expect(await tools(NEVER)).toMatchObject([{ name: "first" }, { name: "second" }]);
    expect(await callTool("first", {}, NEVER)).toEqual({ text: expect.stringMatching(/Not for …$/), isError: true });
  });

  test("answers bad arguments with an error for the caller", async () => {
    const { callTool } = await toolServer();
    expect(await callTool("tide", {}, NEVER)).toEqual({ text: expect.stringContaining("port"), isError: true });
  });

  test("is unreachable when it refuses the token, is no MCP server or is down", async () => {
    const { server, check } = await toolServer({ token: "wrong" });
    const refused = `${server.url} answered 401 (Unauthorized). The token is missing, or was refused.`;
    expect(await whyUnreachable(check(NEVER))).toBe(refused);
    server.next.push({ headers: { "content-type": "text/html" }, body: "<p>Welcome" });
    expect(await whyUnreachable(check(NEVER))).toContain("did not send what an MCP server sends");
    server.down();
    expect(await whyUnreachable(check(NEVER))).toContain("did not answer");
  });

  test("is given up on when a call takes too long or gives too much", async () => {
    const slow = await toolServer({ timeout: 0.5 });
    expect(await whyUnreachable(slow.callTool("wait", {}, NEVER))).toContain("did not answer in 0.5 seconds");
    expect(await whyUnreachable((await toolServer()).callTool("flood", {}, NEVER))).toContain("10 MB");
  });

  test("is not blamed for a call that was stopped, and has its session ended", async () => {
    const stop = new AbortController();
    const offer = (server) => server.registerTool("wait", {}, () => new Promise(() => stop.abort()));
    const { callTool, sessions } = await toolServer({}, { offer });
    await expect(callTool("wait", {}, stop.signal)).rejects.not.toBeInstanceOf(Unreachable);
    expect(sessions.size).toBe(0);
  });
});
