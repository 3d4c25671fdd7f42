import { z } from "zod";
import { FEED_TYPES } from "../../catalog/tables.ts";
import { search } from "../../search/search.ts";
import { route } from "../route.ts";
import { feedFilter, page, paging } from "../schemas.ts";

const result = z.object({
  feed_id: z.int(),
  type: z.enum(FEED_TYPES),
  key: z.string(),
  title: z.string(),
  mime: z.string().nullable(),
  snippet: z.string().describe("Plain text."),
  marks: z
    .array(z.tuple([z.int(), z.int()]))
    .describe("Where each match starts and ends in the snippet, in UTF-16 units."),
  page: z.int().nullable(),
  label: z.string().nullable().describe("The sheet, chapter or slide that the snippet is from."),
});

export const searchRoutes = [
  route({
    method: "get",
    path: "/search",
    operationId: "search",
    summary: "Find the feeds that hold every word of a query, best first.",
    scope: "xixo:catalog:read",
    query: z.object({ q: z.string(), ...feedFilter, ...paging }),
    replies: { 200: z.object({ results: z.array(result), ...page }) },
    handle: ({ inTenant, query }) => inTenant((tx) => search(tx, query.q, query, query)),
  }),
];
