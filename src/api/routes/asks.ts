import { z } from "zod";
import { isOpen } from "../../catalog/analyses.ts";
import { listConversations, viewConversation } from "../../catalog/exchanges.ts";
import { STATUSES } from "../../catalog/tables.ts";
import { askCatalog } from "../../intake/asking.ts";
import { route } from "../route.ts";
import { byId, page, paging, text, waiting } from "../schemas.ts";
import { untilEnded } from "../waiting.ts";

const MAX_QUESTION = 4000;

const note = z.object({ feed_id: z.int(), title: z.string(), asked_at: z.date() });

const exchange = z
  .object({
    analysis_id: z.int().nullable(),
    question: z.string(),
    status: z.enum(STATUSES),
    error: z.string().nullable().describe("Why there is no answer."),
    answer: z.string().nullable().describe("It cites feeds as [feed 12]."),
    source: z.enum(["catalog", "web"]).nullable(),
    drew_on: z.array(z.object({ feed_id: z.int(), title: z.string() })),
    unverified: z.array(z.string()).describe("Its numbers that stand in neither the evidence nor a computation."),
    asked_at: z.date(),
  })
  .meta({ id: "Exchange" });

export const askRoutes = [
  route({
    method: "post",
    path: "/asks",
    operationId: "askCatalog",
    summary: "Ask a question. With `feed_id`, it follows up on that note's conversation.",
    scope: "xixo:catalog:write",
    body: z.object({ question: text.trim().min(1).max(MAX_QUESTION), feed_id: z.int().positive().nullish() }),
    replies: { 202: z.object({ feed_id: z.int(), analysis_id: z.int() }) },
    handle: ({ services, grant, body }) =>
      askCatalog(services, grant.tenantId, body.question, body.feed_id ?? undefined),
  }),
  route({
    method: "get",
    path: "/asks",
    operationId: "listAsks",
    summary: "List the asked notes, newest first.",
    scope: "xixo:catalog:read",
    query: z.object(paging),
    replies: { 200: z.object({ asks: z.array(note), ...page }) },
    handle: ({ inTenant, query }) => inTenant((tx) => listConversations(tx, query)),
  }),
  route({
    method: "get",
    path: "/asks/:id",
    operationId: "getAsk",
    summary: "Show an asked note's conversation. `wait` holds the reply until its last question has ended.",
    scope: "xixo:catalog:read",
    params: byId,
    query: waiting,
    replies: { 200: note.extend({ exchanges: z.array(exchange) }) },
    async handle(call) {
      const view = () => call.inTenant((tx) => viewConversation(tx, call.params.id));
      const conversation = await view();
      const last = conversation.exchanges.at(-1);
      if (!last?.analysis_id || !isOpen(last)) return conversation;
      await untilEnded(call, last.analysis_id, call.query.wait);
      return view();
    },
  }),
];
