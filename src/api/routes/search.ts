import { z } from "zod";
import { FEED_TYPES } from "../../catalog/tables.ts";
import { counts } from "../../search/counts.ts";
import { passagesForSearch } from "../../search/meaning.ts";
import { search } from "../../search/search.ts";
import { type Call, route } from "../route.ts";
import { exact, feedFilter, page, paging } from "../schemas.ts";

const result = z.object({
  feed_id: z.int(),
  type: z.enum(FEED_TYPES),
  key: z.string(),
  title: z.string(),
  mime: z.string().nullable(),
  date: z.iso.date(),
  tags: z.array(z.string()),
  thumbnail_id: z.int().nullable().describe("The reference that holds its thumbnail."),
  snippet: z.string().describe("Plain text."),
  marks: z
    .array(z.tuple([z.int(), z.int()]))
    .describe("Where each match starts and ends in the snippet, in UTF-16 units."),
  page: z.int().nullable(),
  label: z.string().nullable().describe("The sheet, chapter, slide or moment that the snippet is from."),
});

const meaning = z.stringbool().default(true).describe("False searches by words alone, and calls no model.");
const values = z.array(z.object({ value: z.string(), count: z.int() }));

async function nearestTo({ services, grant, query, signal }: Call<unknown, { q: string; meaning: boolean }>) {
  return query.meaning ? passagesForSearch(services, grant.tenantId, query.q, signal) : undefined;
}

export const searchRoutes = [
  route({
    method: "get",
    path: "/search",
    operationId: "search",
    summary: "Find the feeds that hold every word of a query or are near it in meaning, best first.",
    scope: "xixo:catalog:read",
    query: z.object({ q: z.string(), meaning, ...feedFilter, ...paging }),
    replies: {
      200: z.object({
        results: z.array(result),
        ...page,
        exact,
        meaning: z.boolean().describe("Whether meaning was searched as well as words."),
      }),
    },
    async handle(call) {
      const { inTenant, query } = call;
      const nearest = await nearestTo(call);
      return { ...(await inTenant((tx) => search(tx, query.q, query, query, nearest))), meaning: Boolean(nearest) };
    },
  }),
  route({
    method: "get",
    path: "/search/counts",
    operationId: "searchCounts",
    summary: "Count the feeds of a search, or of the catalog, by type, content type, tag, resource and year.",
    scope: "xixo:catalog:read",
    query: z.object({ q: z.string().default(""), meaning, ...feedFilter }),
    replies: { 200: z.object({ type: values, mime: values, tag: values, resource: values, year: values, exact }) },
    async handle(call) {
      const nearest = await nearestTo(call);
      return call.inTenant((tx) => counts(tx, call.query.q, call.query, nearest));
    },
  }),
];
