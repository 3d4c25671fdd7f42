import { once } from "node:events";
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { RemoteTool, ToolResult } from "./capabilities.ts";
import { Unreachable } from "./source.ts";
import { address, resourceType, secret } from "./type.ts";
import { explaining } from "./web-api/failures.ts";
import { type Fetch, limited } from "./web-api/requests.ts";

const MAX_TOOL_PAGES = 50;
const GOODBYE_MS = 2000;
const ADVICE = { 401: "The token is missing, or was refused.", 404: "Its endpoint's path is often /mcp." };

function textOf(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return `${block.name}: ${block.uri}`;
  if (block.type !== "resource") return `[${block.mimeType}, not shown]`;
  return "text" in block.resource ? block.resource.text : `[${block.resource.uri}, not shown]`;
}

async function listTools(client: Client, options: RequestOptions): Promise<RemoteTool[]> {
  const tools: RemoteTool[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_TOOL_PAGES; pages++) {
    const page = await client.listTools({ cursor }, options);
    tools.push(...page.tools.map(({ name, description = "", inputSchema }) => ({ name, description, inputSchema })));
    if (!(cursor = page.nextCursor)) return tools;
  }
  throw new Unreachable(`The server lists more than ${MAX_TOOL_PAGES} pages of tools.`);
}

export const mcp = resourceType({
  type: "mcp",
  summary: "Another server's tools, over MCP's streamable HTTP.",
  settings: z.strictObject({
    url: address("The server's endpoint, such as https://tools.example.com/mcp."),
    token: secret("Sent as a bearer token.").optional(),
    timeout: z.number().positive().max(3600).default(60).describe("Seconds that one call may take."),
  }),

  connect({ url, token, timeout }, { network }) {
    const explain = explaining(url, "what an MCP server sends", ADVICE);

    /** Each call has a session of its own, so nothing stays open between calls, and none is ever sent twice. */
    async function inSession<T>(stop: AbortSignal, work: (client: Client, options: RequestOptions) => Promise<T>) {
      const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
      const http = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
      const [broken, timeLimit] = [new AbortController(), AbortSignal.timeout(timeout * 1000)];
      const signal = AbortSignal.any([stop, timeLimit, broken.signal]);
      // These signals end the work first, which leaves the transport time to tell the server.
      const options = { signal, timeout: timeout * 1000 + GOODBYE_MS };
      const closed = new AbortController();
      const send = limited(network, { signal: closed.signal, seconds: timeout + 5, megabytes: 10 });

      // The stream that the SDK opens for the server's own messages is of no use to a single call.
      const fetch: Fetch = async (to, init) =>
        init?.method === "GET" && !new Headers(init.headers).has("last-event-id")
          ? new Response(null, { status: 405 })
          : send(to, init);
      const requestInit = token ? { headers: { authorization: `Bearer ${token}` } } : {};
      const transport = new http.StreamableHTTPClientTransport(new URL(url), { fetch, requestInit });
      // The SDK leaves a call waiting when the stream of its answer breaks.
      transport.onerror = (error) => broken.abort(error);
      const client = new Client({ name: "xixo", version: "1" });

      try {
        await Promise.race([client.connect(transport, options), rejectionOn(signal)]);
        return await work(client, options);
      } catch (thrown) {
        stop.throwIfAborted();
        const { origin } = new URL(url);
        if (timeLimit.aborted) throw new Unreachable(`${origin} did not answer in ${timeout} seconds.`);
        const error: unknown = broken.signal.reason ?? thrown;
        if (String(error).includes("SSE stream"))
          throw new Unreachable(`${origin}'s answer broke off, or is over 10 MB.`);
        throw explain(error instanceof http.StreamableHTTPError ? { status: Math.max(error.code ?? 0, 0) } : error);
      } finally {
        const giveUp = setTimeout(() => closed.abort(), GOODBYE_MS);
        await transport.terminateSession().catch(() => undefined);
        clearTimeout(giveUp);
        await client.close();
      }
    }

    const callTool = (name: string, args: Record<string, unknown>, signal: AbortSignal) =>
      inSession(signal, async (client, options): Promise<ToolResult> => {
        const { McpError } = await import("@modelcontextprotocol/sdk/types.js");
        const result = await client.callTool({ name, arguments: args }, undefined, options).catch((error: unknown) => {
          // A server may refuse an unknown tool or bad arguments in the protocol, and not in a result.
          if (!(error instanceof McpError) || options.signal?.aborted) throw error;
          return { content: [{ type: "text", text: error.message }], isError: true };
        });
        const { content, structuredContent, isError = false } = result as CallToolResult;
        const text = content.map(textOf).join("\n") || (structuredContent ? JSON.stringify(structuredContent) : "");
        return { text: token ? text.replaceAll(token, "…") : text, isError };
      });

    const tools = (signal: AbortSignal) => inSession(signal, listTools);
    const check = async (signal: AbortSignal) => ((await tools(signal)).length > 0 ? undefined : "It has no tools.");
    return { check, tools, callTool };
  },
});

/** Connecting ends with a notification, which takes no signal. */
async function rejectionOn(signal: AbortSignal): Promise<never> {
  if (!signal.aborted) await once(signal, "abort");
  throw signal.reason;
}
