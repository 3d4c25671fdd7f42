import { z } from "zod";
import { listDeliveries, retryDeliveries } from "../../catalog/deliveries.ts";
import { getRule, RESUMED, updateRule } from "../../catalog/rules.ts";
import { DELIVERY_STATUSES } from "../../catalog/tables.ts";
import { requireReceiver, rotateSecret, ruleToChange } from "../../intake/rules.ts";
import { route } from "../route.ts";
import { byId, page, paging } from "../schemas.ts";

const status = z.enum(DELIVERY_STATUSES);

const delivery = z
  .object({
    id: z.int(),
    feed_id: z.int(),
    message_id: z.string().describe("Its webhook-id header."),
    status,
    attempts: z.int(),
    error: z.string().nullable().describe("Why its last attempt failed."),
    created_at: z.date(),
    attempted_at: z.date().nullable(),
    due_at: z.date().nullable(),
  })
  .meta({ id: "Delivery" });

export const webhookRoutes = [
  route({
    method: "get",
    path: "/rules/:id/deliveries",
    operationId: "listDeliveries",
    summary: "List the messages to a rule's webhook, newest first.",
    scope: "xixo:catalog:read",
    params: byId,
    query: z.object({ status: status.optional(), ...paging }),
    replies: { 200: z.object({ deliveries: z.array(delivery), ...page }) },
    handle: ({ inTenant, params, query }) =>
      inTenant(async (tx) => listDeliveries(tx, (await getRule(tx, params.id)).id, query)),
  }),
  route({
    method: "post",
    path: "/rules/:id/deliveries/retry",
    operationId: "retryDeliveries",
    summary: "Send now every message that has not arrived, each with all its attempts again.",
    scope: "xixo:catalog:write",
    params: byId,
    replies: { 202: z.object({ queued: z.int() }) },
    async handle({ services, inTenant, grant, params }) {
      const queued = await inTenant(async (tx) => {
        requireReceiver(services, await ruleToChange(tx, grant, params.id));
        const retried = await retryDeliveries(tx, params.id);
        await updateRule(tx, params.id, RESUMED);
        return retried;
      });
      if (queued > 0) await services.workflows.wakeWebhook({ tenantId: grant.tenantId, ruleId: params.id });
      return { queued };
    },
  }),
  route({
    method: "post",
    path: "/rules/:id/secret",
    operationId: "rotateWebhookSecret",
    summary: "Give a rule's webhook a new secret. For a day, messages are signed with the old one too.",
    scope: "xixo:catalog:write",
    params: byId,
    replies: { 200: z.object({ secret: z.string() }) },
    handle: ({ services, inTenant, grant, params }) =>
      inTenant(async (tx) => ({ secret: await rotateSecret(services, tx, await ruleToChange(tx, grant, params.id)) })),
  }),
];
