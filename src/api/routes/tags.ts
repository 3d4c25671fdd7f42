import { z } from "zod";
import type { Tx } from "../../catalog/database.ts";
import { deleteTag, mergeTag, renameTag } from "../../catalog/tag-changes.ts";
import { listTags, viewTag } from "../../catalog/tag-views.ts";
import { indexStale } from "../../search/reindexing.ts";
import { type Call, EDITING, route } from "../route.ts";
import { page, paging, text } from "../schemas.ts";

const tag = z
  .object({ id: z.int(), name: z.string(), count: z.int().describe("How many feeds are filed under it.") })
  .meta({ id: "Tag" });

const byName = z.object({ tag: text.describe("The tag's name.") });

async function change<T>({ inTenant }: Call, work: (tx: Tx) => Promise<T>): Promise<T> {
  const changed = await inTenant(work);
  await indexStale(inTenant);
  return changed;
}

export const tagRoutes = [
  route({
    method: "get",
    path: "/tags",
    operationId: "listTags",
    summary: "List tags, the most used first.",
    scope: "xixo:catalog:read",
    query: z.object({ q: text.default("").describe("Only the tags whose names hold this."), ...paging }),
    replies: { 200: z.object({ tags: z.array(tag), ...page }) },
    handle: ({ inTenant, query }) => inTenant((tx) => listTags(tx, query.q, query)),
  }),
  route({
    method: "patch",
    path: "/tags/:tag",
    operationId: "renameTag",
    summary: "Rename a tag. If another tag has the new name, the two are merged.",
    scope: EDITING,
    params: byName,
    body: z.object({ name: text }),
    replies: { 200: tag },
    handle: (call) => change(call, async (tx) => viewTag(tx, await renameTag(tx, call.params.tag, call.body.name))),
  }),
  route({
    method: "post",
    path: "/tags/:tag/merge",
    operationId: "mergeTag",
    summary: "File a tag's feeds under another tag, and remove it.",
    scope: EDITING,
    params: byName,
    body: z.object({ into: text.describe("The name of the tag that stays.") }),
    replies: { 200: tag },
    handle: (call) => change(call, async (tx) => viewTag(tx, await mergeTag(tx, call.params.tag, call.body.into))),
  }),
  route({
    method: "delete",
    path: "/tags/:tag",
    operationId: "deleteTag",
    summary: "Take a tag off all its feeds. The feeds stay.",
    scope: "xixo:catalog:write",
    params: byName,
    replies: { 200: z.object({ untagged: z.int() }) },
    handle: async (call) => ({ untagged: await change(call, (tx) => deleteTag(tx, call.params.tag)) }),
  }),
];
