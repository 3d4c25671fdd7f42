import { z } from "zod";
import { BY_PERSON } from "../../catalog/edges.ts";
import { viewFeed } from "../../catalog/feed-views.ts";
import { connectFeed } from "../../search/connecting.ts";
import { type Call, route } from "../route.ts";
import { byId, feed, text } from "../schemas.ts";

function change(
  { inTenant, params }: Call<{ id: number }>,
  edges: { tags?: string[]; feeds?: number[]; remove?: true },
) {
  return inTenant(async (tx) => {
    await connectFeed(tx, params.id, { step: BY_PERSON, ...edges });
    return viewFeed(tx, params.id);
  });
}

export const edgeRoutes = [
  route({
    method: "post",
    path: "/feeds/:id/tags",
    operationId: "tagFeed",
    summary: "File a feed under tags. No analysis takes them away.",
    scope: "xixo:catalog:write",
    params: byId,
    body: z.object({ tags: z.array(text).min(1).max(100) }),
    replies: { 200: feed },
    handle: (call) => change(call, call.body),
  }),
  route({
    method: "delete",
    path: "/feeds/:id/tags/:tag",
    operationId: "untagFeed",
    summary: "Take a tag off a feed.",
    scope: "xixo:catalog:write",
    params: byId.extend({ tag: text }),
    replies: { 200: feed },
    handle: (call) => change(call, { tags: [call.params.tag], remove: true }),
  }),
];
