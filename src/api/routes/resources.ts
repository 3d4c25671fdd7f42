import { z } from "zod";
import { changeResource, listResources, type Resource } from "../../catalog/resources.ts";
import { route } from "../route.ts";
import { text } from "../schemas.ts";

const changeable = z.strictObject({
  accepts: z.array(
    z.string().regex(/^(\*\/\*|[a-z]+\/(\*|[a-z0-9.+_-]+))$/, "give a type such as application/pdf, image/* or */*"),
  ),
  max_bytes: z.int().min(0).nullable(),
  archived: z.boolean(),
});
const resource = changeable
  .extend({ key: z.string(), type: z.string(), default_storage: z.boolean() })
  .meta({ id: "Resource" });

function view({ key, type, default_storage, accepts, max_bytes, archived }: Resource) {
  return { key, type, default_storage, accepts, max_bytes, archived };
}

export const resourceRoutes = [
  route({
    method: "get",
    path: "/resources",
    operationId: "listResources",
    summary: "List the tenant's resources.",
    scope: "xixo:resources:read",
    replies: { 200: z.object({ resources: z.array(resource) }) },
    handle: async ({ inTenant }) => ({ resources: (await inTenant(listResources)).map(view) }),
  }),
  route({
    method: "patch",
    path: "/resources/:key",
    operationId: "changeResource",
    summary: "Change which files a store takes. An archived store takes none.",
    scope: "xixo:resources:command",
    params: z.object({ key: text }),
    body: changeable.partial(),
    replies: { 200: resource },
    handle: async ({ inTenant, params, body }) => view(await inTenant((tx) => changeResource(tx, params.key, body))),
  }),
];
