import { z } from "zod";
import { getAddress, listAddresses } from "../../catalog/addresses.ts";
import type { Tx } from "../../catalog/database.ts";
import { getFeed } from "../../catalog/feeds.ts";
import { Refusal } from "../../catalog/refusal.ts";
import { FEED_GRANT, requireScopes } from "../../catalog/tokens.ts";
import { addressFields, changeAddress, createAddress } from "../../intake/addresses.ts";
import { analyzeFeed } from "../../intake/opening.ts";
import { indexFeed } from "../../search/indexing.ts";
import { type Call, route } from "../route.ts";
import { byId, opened } from "../schemas.ts";

const address = z
  .object({
    feed_id: z.int(),
    key: z.string(),
    prompt: z.string(),
    turns: z.int(),
    schedule: z.union([
      z.object({ every_seconds: z.int() }),
      z.object({ cron: z.string(), time_zone: z.string() }),
      z.null(),
    ]),
    paused: z.boolean(),
    answer: z.string().nullable().describe("What its last run said."),
  })
  .meta({ id: "Address" });

/** Whoever writes an address's prompt acts through the agent, so must have all of the agent's scopes. */
function saving({ grant, inTenant }: Call, save: (tx: Tx) => Promise<number>) {
  requireScopes(grant, FEED_GRANT);
  return inTenant(async (tx) => {
    const feedId = await save(tx);
    await indexFeed(tx, feedId);
    return getAddress(tx, feedId);
  });
}

export const addressRoutes = [
  route({
    method: "get",
    path: "/addresses",
    operationId: "listAddresses",
    summary: "List the saved prompts.",
    scope: "xixo:catalog:read",
    replies: { 200: z.object({ addresses: z.array(address) }) },
    handle: async ({ inTenant }) => ({ addresses: await inTenant(listAddresses) }),
  }),
  route({
    method: "post",
    path: "/addresses",
    operationId: "createAddress",
    summary: "Save a prompt for the agent, to run by hand or on a schedule.",
    scope: "xixo:catalog:write",
    body: addressFields.partial({ turns: true, schedule: true, paused: true }),
    replies: { 201: address },
    handle: (call) => saving(call, (tx) => createAddress(tx, call.body)),
  }),
  route({
    method: "get",
    path: "/addresses/:id",
    operationId: "getAddress",
    summary: "Show an address, by its feed's id.",
    scope: "xixo:catalog:read",
    params: byId,
    replies: { 200: address },
    handle: ({ inTenant, params }) => inTenant((tx) => getAddress(tx, params.id)),
  }),
  route({
    method: "patch",
    path: "/addresses/:id",
    operationId: "changeAddress",
    summary: "Change an address, or pause its schedule.",
    scope: "xixo:catalog:write",
    params: byId,
    body: addressFields.partial(),
    replies: { 200: address },
    handle: (call) => saving(call, (tx) => changeAddress(tx, call.params.id, call.body)),
  }),
  route({
    method: "post",
    path: "/feeds/:id/runs",
    operationId: "runFeed",
    summary: "Run an address now.",
    scope: "xixo:catalog:write",
    params: byId,
    replies: { 202: opened },
    async handle({ services, grant, inTenant, params }) {
      const { id, type } = await inTenant((tx) => getFeed(tx, params.id));
      if (type !== "xixo:address") throw new Refusal("invalid", "not_an_address", `Feed ${id} is not an address.`);
      return { analysis_id: await analyzeFeed(services, grant.tenantId, id, []) };
    },
  }),
];
