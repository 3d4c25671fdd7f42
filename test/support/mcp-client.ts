import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

/** The SDK's own client, on a token's /mcp. */
export async function connected({ url, token }) {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }));
  async function call(name, args) {
    const { content, isError } = JSON.parse(JSON.stringify(await client.callTool({ name, arguments: args })));
    return { isError, ...JSON.parse(content[0].text) };
  }
  return { call, tools: (await client.listTools()).tools };
}
