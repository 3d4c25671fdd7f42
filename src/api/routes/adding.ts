import { z } from "zod";
import { FEED_TYPES } from "../../catalog/tables.ts";
import { addNote, addUpload } from "../../intake/adding.ts";
import { receiveUpload } from "../multipart.ts";
import { route } from "../route.ts";

const accepted = z
  .object({
    feed_id: z.int(),
    type: z.enum(FEED_TYPES),
    mime: z.string(),
    path: z.string(),
    analysis_id: z.int(),
    replaced: z.boolean().describe("The path had a feed, which now has these bytes."),
  })
  .describe("The bytes are on the disk, and their analysis is open.");
const duplicate = z
  .object({ duplicate: z.literal(true), feed_id: z.int(), twin: z.string() })
  .describe("The tenant already has these bytes.");

const replies = { 202: accepted, 200: duplicate };

export const addingRoutes = [
  route({
    method: "post",
    path: "/uploads",
    operationId: "upload",
    summary: "Add a file.",
    scope: "xixo:catalog:write",
    form: z.object({ file: z.file(), path: z.string().optional().describe("The file's own name by default.") }),
    replies,
    async handle(call) {
      const { bytes, path } = await receiveUpload(call);
      return addUpload(call.services, call.grant.tenantId, bytes, path);
    },
  }),
  route({
    method: "post",
    path: "/notes",
    operationId: "addNote",
    summary: "Add a note in Markdown.",
    scope: "xixo:catalog:write",
    body: z.object({ body: z.string(), title: z.string().nullish().describe("The first line by default.") }),
    replies,
    handle: ({ services, grant, body }) => addNote(services, grant.tenantId, body),
  }),
];
