import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { STEP_NAMES } from "../../analyzers/index.ts";
import { answer, question } from "../../analyzers/tables/question.ts";
import { DAY_SECONDS } from "../../catalog/deadlines.ts";
import { listFeeds, viewFeed } from "../../catalog/feed-views.ts";
import { getFeed, lockFeed, updateFeed } from "../../catalog/feeds.ts";
import { feedText } from "../../catalog/text.ts";
import { analyzeFeed } from "../../intake/opening.ts";
import { compute } from "../../intake/reading.ts";
import { MODEL_STEP_NAMES } from "../../models/steps/index.ts";
import { EDITING, route } from "../route.ts";
import { byId, exact, feed, feedFilter, id, opened, page, paging } from "../schemas.ts";

export const feedRoutes = [
  route({
    method: "get",
    path: "/feeds",
    operationId: "listFeeds",
    summary: "List feeds, newest first. Tags and content types are listed only by `type` or `connected_to`.",
    scope: "xixo:catalog:read",
    query: z.object({
      ...feedFilter,
      connected_to: id.optional(),
      top_level: z.stringbool().optional(),
      ...paging,
    }),
    replies: { 200: z.object({ feeds: z.array(feed), ...page, exact }) },
    handle: ({ inTenant, query }) => inTenant((tx) => listFeeds(tx, query, query)),
  }),
  route({
    method: "get",
    path: "/feeds/:id",
    operationId: "getFeed",
    summary: "Show a feed.",
    scope: "xixo:catalog:read",
    params: byId,
    replies: { 200: feed },
    handle: ({ inTenant, params }) => inTenant((tx) => viewFeed(tx, params.id)),
  }),
  route({
    method: "get",
    path: "/feeds/:id/text",
    operationId: "getFeedText",
    summary: "Read a feed's text.",
    scope: "xixo:catalog:read",
    params: byId,
    produces: "text/plain",
    replies: { 200: z.string() },
    async handle({ inTenant, params, response }) {
      const { id } = await inTenant((tx) => getFeed(tx, params.id));
      await pipeline(feedText(inTenant, id), response.type("text/plain"));
    },
  }),
  route({
    method: "post",
    path: "/feeds/:id/analyses",
    operationId: "analyzeFeed",
    summary: "Analyze a feed again. Steps with a valid result are reused, unless they are forced.",
    scope: "xixo:catalog:write",
    params: byId,
    body: z.object({ force: z.array(z.enum([...STEP_NAMES, ...MODEL_STEP_NAMES, "caption", "place"])).default([]) }),
    replies: { 202: opened },
    async handle({ services, grant, params, body }) {
      return { analysis_id: await analyzeFeed(services, grant.tenantId, params.id, body.force) };
    },
  }),
  route({
    method: "post",
    path: "/feeds/:id/compute",
    operationId: "compute",
    summary: "Work out a figure over every row of a table, leaving out the rows that are totals.",
    scope: "xixo:catalog:read",
    params: byId,
    body: question,
    replies: { 200: answer },
    handle: ({ services, inTenant, params, body, signal }) => compute(services, inTenant, params.id, body, signal),
  }),
  route({
    method: "put",
    path: "/feeds/:id/timeout",
    operationId: "setFeedTimeout",
    summary: "Set how long the feed's next analyses may run, or null for the default.",
    scope: EDITING,
    params: byId,
    body: z.object({ seconds: z.int().min(60).max(DAY_SECONDS).nullable() }),
    replies: { 200: feed },
    handle: ({ inTenant, params, body }) =>
      inTenant(async (tx) => {
        await lockFeed(tx, params.id);
        await updateFeed(tx, params.id, { timeout_seconds: body.seconds });
        return viewFeed(tx, params.id);
      }),
  }),
];
