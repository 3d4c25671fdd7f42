import { z } from "zod";
import { storable } from "../../catalog/database.ts";
import { search as find } from "../../search/search.ts";
import { reading, tool } from "./tool.ts";

export const search = tool({
  name: "search",
  description: "Find feeds (files and notes) in the catalog by their words.",
  scopes: ["xixo:catalog:read"],
  args: z.strictObject({
    query: z.string(),
    tag: z.string().overwrite(storable).optional().describe("Only feeds under this tag."),
    limit: z.coerce.number().int().min(1).max(50).optional(),
  }),
  async run(caller, { query, tag, limit = 8 }) {
    const { results, total } = await reading(caller, (tx) => find(tx, query, { tag }, { limit }));
    return {
      total,
      results: results.map(({ feed_id, title, snippet, page, label }) => ({ feed_id, title, snippet, page, label })),
    };
  },
});
