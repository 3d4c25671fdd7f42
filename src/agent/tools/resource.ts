import { z } from "zod";
import { storable } from "../../catalog/database.ts";
import { activeResources } from "../../catalog/resources.ts";
import { fetchRequest } from "../../intake/fetching.ts";
import { keep } from "../../intake/keeping.ts";
import { snapshotUrl } from "../../intake/snapshots.ts";
import { takesUploads } from "../../resources/index.ts";
import type { Connection } from "../../resources/type.ts";
import { type Action, toolOfActions } from "./actions.ts";
import { type Caller, needed, refuse } from "./tool.ts";

const text = z.string().overwrite(storable);

const args = z.strictObject({
  do: z.enum(["list", "search", "read", "tools", "call", "snapshot", "keep"]),
  key: text.optional().describe("Which resource, when more than one could serve."),
  query: text.optional().describe("search"),
  url: fetchRequest.shape.url.optional().describe("read, snapshot"),
  path: text.optional().describe("keep"),
  tool: text.optional().describe("call"),
  arguments: z.record(z.string(), z.unknown()).optional().describe("call"),
});

type Args = z.infer<typeof args>;

const activeFor = ({ intake, grant }: Caller) => intake.catalog.asTenant(grant.tenantId, activeResources);

/** The connection of the resource that is named, or else of the first that has the capability. */
async function ableTo(caller: Caller, capability: keyof Connection, { key, do: action }: Args) {
  const named = (await activeFor(caller)).filter((one) => one.key === (key ?? one.key));
  const able = named.map((one) => caller.intake.resources.connect(one)).find((connection) => capability in connection);
  return (able ?? refuse(`No attached resource${key ? ` "${key}"` : ""} can do "${action}".`)) as Required<Connection>;
}

const ACTIONS: Record<Args["do"], Action<Args>> = {
  list: {
    does: "list it",
    takes: [],
    scopes: ["xixo:resources:read"],
    run: async (caller) =>
      (await activeFor(caller)).map((one) => ({
        key: one.key,
        type: one.type,
        ...(takesUploads(one) && { accepts: one.accepts }),
      })),
  },
  search: {
    does: "search the web",
    takes: ["key", "query"],
    scopes: ["xixo:web:read"],
    side: "web",
    run: async (caller, given) =>
      (await ableTo(caller, "search", given)).search(needed(given.query, "query"), caller.signal),
  },
  read: {
    does: "read a page",
    takes: ["key", "url"],
    scopes: ["xixo:web:read"],
    side: "web",
    run: async (caller, given) =>
      (await ableTo(caller, "readPage", given)).readPage(needed(given.url, "url"), caller.signal),
  },
  tools: {
    does: "list another server's tools",
    takes: ["key"],
    scopes: ["xixo:web:read"],
    side: "web",
    run: async (caller, given) => (await ableTo(caller, "tools", given)).tools(caller.signal),
  },
  call: {
    does: "call one",
    takes: ["key", "tool", "arguments"],
    writes: true,
    // Another server's tool may change things, which a token that only reads must not.
    scopes: ["xixo:web:read", "xixo:catalog:write"],
    side: "web",
    async run(caller, given) {
      const server = await ableTo(caller, "callTool", given);
      const { text, isError } = await server.callTool(needed(given.tool, "tool"), given.arguments ?? {}, caller.signal);
      return isError ? refuse(text) : { text };
    },
  },
  snapshot: {
    does: "snapshot a page",
    takes: ["key", "url"],
    writes: true,
    scopes: ["xixo:resources:command"],
    side: "web",
    run: async ({ intake, grant }, { url, key }) => ({
      run_id: await snapshotUrl(intake, grant.tenantId, { url: needed(url, "url") }, key),
    }),
  },
  keep: {
    does: "keep one object",
    takes: ["key", "path"],
    writes: true,
    scopes: ["xixo:resources:command"],
    side: "catalog",
    run: ({ intake, grant }, { key, path }) => keep(intake, grant.tenantId, needed(key, "key"), needed(path, "path")),
  },
};

export const resource = toolOfActions("resource", "Use what is attached", args, ACTIONS);
