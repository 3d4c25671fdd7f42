import { z } from "zod";
import { BY_PERSON } from "../../catalog/edges.ts";
import { viewFeed } from "../../catalog/feed-views.ts";
import { lockFeed } from "../../catalog/feeds.ts";
import { reclaimNames } from "../../catalog/tags.ts";
import { forgetFeed } from "../../intake/forgetting.ts";
import { connectFeed } from "../../search/connecting.ts";
import { indexStale, retitleFeed } from "../../search/reindexing.ts";
import { type Call, EDITING, route } from "../route.ts";
import { byId, feed, id, text } from "../schemas.ts";

function change(
  { inTenant, params }: Call<{ id: number }>,
  edges: { tags?: string[]; feeds?: number[]; remove?: true },
) {
  return inTenant(async (tx) => {
    if (edges.tags && !edges.remove) {
      await lockFeed(tx, params.id);
      await reclaimNames(tx, edges.tags);
    }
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
    scope: EDITING,
    params: byId,
    body: z.object({ tags: z.array(text).min(1).max(100) }),
    replies: { 200: feed },
    handle: (call) => change(call, call.body),
  }),
  route({
    method: "delete",
    path: "/feeds/:id/tags/:tag",
    operationId: "untagFeed",
    summary: "Take a tag off a feed. No analysis puts it back.",
    scope: EDITING,
    params: byId.extend({ tag: text }),
    replies: { 200: feed },
    handle: (call) => change(call, { tags: [call.params.tag], remove: true }),
  }),
  route({
    method: "post",
    path: "/feeds/:id/connections",
    operationId: "connectFeeds",
    summary: "Connect a feed to others. GET /feeds?connected_to= lists them, from either end.",
    scope: EDITING,
    params: byId,
    body: z.object({ feeds: z.array(z.int().positive()).min(1).max(100) }),
    replies: { 200: feed },
    handle: (call) => change(call, call.body),
  }),
  route({
    method: "delete",
    path: "/feeds/:id/connections/:other",
    operationId: "disconnectFeeds",
    summary: "Take away the connection between two feeds, whoever made it.",
    scope: EDITING,
    params: byId.extend({ other: id }),
    replies: { 200: feed },
    handle: (call) => change(call, { feeds: [call.params.other], remove: true }),
  }),
  route({
    method: "patch",
    path: "/feeds/:id",
    operationId: "renameFeed",
    summary: "Give a feed a title, or null to show its name again. Its file keeps its name.",
    scope: EDITING,
    params: byId,
    body: z.object({ title: text.trim().min(1).max(200).nullable() }),
    replies: { 200: feed },
    async handle({ inTenant, params, body }) {
      await inTenant((tx) => retitleFeed(tx, params.id, body.title));
      await indexStale(inTenant);
      return inTenant((tx) => viewFeed(tx, params.id));
    },
  }),
  route({
    method: "delete",
    path: "/feeds/:id",
    operationId: "forgetFeed",
    summary:
      "Forget a feed and all that xixo made for it. A stored original stays; one that is still staged is deleted.",
    scope: "xixo:catalog:write",
    params: byId,
    replies: { 200: z.object({ forgotten: z.literal(true) }) },
    async handle({ services, grant, inTenant, params }) {
      await forgetFeed(services, grant.tenantId, params.id);
      await indexStale(inTenant);
      return { forgotten: true as const };
    },
  }),
];
