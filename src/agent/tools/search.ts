import { z } from "zod";
import { storable } from "../../catalog/database.ts";
import { day } from "../../catalog/feed-filters.ts";
import { passagesForSearch } from "../../search/meaning.ts";
import { search as find } from "../../search/search.ts";
import { reading, tool } from "./tool.ts";

export const search = tool({
  name: "search",
  description: "Find feeds (files and notes) in the catalog by their words. Put an exact phrase in double quotes.",
  scopes: ["xixo:catalog:read"],
  args: z.strictObject({
    query: z.string(),
    tag: z.string().overwrite(storable).optional().describe("Only feeds under this tag."),
    mime: z.string().overwrite(storable).toLowerCase().optional().describe("A content type, or a family: image/*."),
    from: day.optional().describe("The earliest date."),
    to: day.optional().describe("The latest date."),
    limit: z.coerce.number().int().min(1).max(50).optional(),
  }),
  async run(caller, { query, tag, limit = 8, ...filter }) {
    const { intake, grant, signal, agent } = caller;
    // An agent's turn holds the machine, where a call to another model would unload the agent's own.
    const nearest = agent ? undefined : await passagesForSearch(intake, grant.tenantId, query, signal);
    const { results, total } = await reading(caller, (tx) =>
      find(tx, query, { ...filter, tag: tag === undefined ? [] : [tag] }, { limit }, nearest),
    );
    return {
      total,
      results: results.map(({ feed_id, title, date, snippet, page, label }) => {
        return { feed_id, title, date, snippet, page, label };
      }),
    };
  },
});
