import { z } from "zod";
import { listResources, resourceNamed } from "../../catalog/resources.ts";
import { tenantKey } from "../../catalog/tenants.ts";
import { attachResource, changeResource, resourceOptions } from "../../intake/attaching.ts";
import { checkResource } from "../../intake/health.ts";
import { keep } from "../../intake/keeping.ts";
import { syncResource } from "../../intake/syncing.ts";
import { RESOURCE_TYPES } from "../../resources/index.ts";
import { route } from "../route.ts";
import { started, text } from "../schemas.ts";

const settings = z.record(z.string(), z.unknown()).describe("As its type declares them at /resource-types.");
const byKey = z.object({ key: text });

const resource = z
  .object({
    key: z.string(),
    type: z.string(),
    settings: settings.describe("Without the secrets."),
    ...resourceOptions.shape,
    from_environment: z.boolean(),
    away: z.boolean().describe("It could not be used when it was last tried."),
    problem: z.string().nullable(),
    checked_at: z.date().nullable(),
    synced_at: z.date().nullable(),
  })
  .meta({ id: "Resource" });

export const resourceRoutes = [
  route({
    method: "get",
    path: "/resource-types",
    operationId: "listResourceTypes",
    summary: "List the types of resource, each with the JSON Schema of its settings.",
    scope: "xixo:resources:read",
    replies: { 200: z.object({ types: z.array(z.object({ type: z.string(), summary: z.string(), settings })) }) },
    handle: () =>
      Promise.resolve({
        types: RESOURCE_TYPES.map((type) => ({ ...type, settings: z.toJSONSchema(type.settings, { io: "input" }) })),
      }),
  }),
  route({
    method: "get",
    path: "/resources",
    operationId: "listResources",
    summary: "List the tenant's resources.",
    scope: "xixo:resources:read",
    replies: { 200: z.object({ resources: z.array(resource) }) },
    handle: async ({ inTenant }) => ({ resources: await inTenant(listResources) }),
  }),
  route({
    method: "post",
    path: "/resources",
    operationId: "attachResource",
    summary: "Attach a resource and check it. One that does not answer is attached too, and says what is wrong.",
    scope: "xixo:resources:command",
    body: resourceOptions.partial().extend({
      type: z.enum(RESOURCE_TYPES.map(({ type }) => type)),
      key: tenantKey,
      settings: settings.optional(),
    }),
    replies: { 201: resource },
    handle: ({ services, grant, body }) => attachResource(services, grant, body),
  }),
  route({
    method: "get",
    path: "/resources/:key",
    operationId: "getResource",
    summary: "Show a resource.",
    scope: "xixo:resources:read",
    params: byKey,
    replies: { 200: resource },
    handle: ({ inTenant, params }) => inTenant((tx) => resourceNamed(tx, params.key)),
  }),
  route({
    method: "patch",
    path: "/resources/:key",
    operationId: "changeResource",
    summary: "Change a resource. A setting that is null is taken away, and a new address needs the secrets again.",
    scope: "xixo:resources:command",
    params: byKey,
    body: resourceOptions.extend({ settings }).partial(),
    replies: { 200: resource },
    handle: ({ services, grant, params, body }) => changeResource(services, grant, params.key, body),
  }),
  route({
    method: "post",
    path: "/resources/:key/check",
    operationId: "checkResource",
    summary: "Ask a resource whether it works.",
    scope: "xixo:resources:command",
    params: byKey,
    replies: { 200: resource },
    handle: async ({ services, inTenant, params }) =>
      checkResource(services, await inTenant((tx) => resourceNamed(tx, params.key))),
  }),
  route({
    method: "post",
    path: "/resources/:key/sync",
    operationId: "syncResource",
    summary: "Sync a resource, or name the sync that is running.",
    scope: "xixo:resources:command",
    params: byKey,
    replies: { 202: started },
    handle: async ({ services, grant, params }) => ({
      run_id: await syncResource(services, grant.tenantId, params.key),
    }),
  }),
  route({
    method: "post",
    path: "/resources/:key/keep",
    operationId: "keep",
    summary: "Record one object of a resource, without syncing the rest. It stays where it is.",
    scope: "xixo:resources:command",
    params: byKey,
    body: z.object({ path: text.min(1).max(2000) }),
    replies: { 200: z.object({ feed_id: z.int(), analysis_id: z.int() }) },
    handle: ({ services, grant, params, body }) => keep(services, grant.tenantId, params.key, body.path),
  }),
];
