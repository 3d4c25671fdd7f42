import { cancellationSignal } from "@temporalio/activity";
import { type Delivery, dueDeliveries, heedReceiver, nextDueIn, recordAttempt } from "../catalog/deliveries.ts";
import { getRule, type Rule } from "../catalog/rules.ts";
import type { RuleRef } from "../intake/contract.ts";
import { KEY_CHANGED, receiverOf } from "../intake/rules.ts";
import { type Attempt, sendWebhook } from "../net/webhook.ts";
import type { Services } from "./services.ts";

/** How many calls one rule has under way. */
const AT_ONCE = 4;
/** After this long, a rule with a backlog lets other rules have a turn. */
const TURN_MS = 5000;

/**
 * Sends a rule's deliveries that are due, and gives the milliseconds until the next is, or null when there is none.
 * The rule is read again for each few, so a change to it holds at once.
 */
export async function deliver(services: Services, { tenantId, ruleId }: RuleRef): Promise<number | null> {
  const inTenant = services.catalog.tenant(tenantId);
  const until = Date.now() + TURN_MS;
  for (;;) {
    const dueInMs = await inTenant((tx) => nextDueIn(tx, ruleId));
    if (dueInMs === null || dueInMs > 0 || Date.now() > until) return dueInMs;
    const { rule, due } = await inTenant(async (tx) => ({
      rule: await getRule(tx, ruleId),
      due: await dueDeliveries(tx, ruleId, AT_ONCE),
    }));
    await Promise.all(due.map((delivery) => attempt(services, rule, delivery)));
  }
}

async function attempt(services: Services, rule: Rule, delivery: Delivery): Promise<void> {
  const receiver = receiverOf(services, rule);
  const message = { id: delivery.message_id, body: delivery.body, signal: cancellationSignal() };
  const made: Attempt = receiver
    ? await sendWebhook(services.resources.network, receiver, message)
    : { error: KEY_CHANGED };
  await services.catalog.asTenant(rule.tenant_id, async (tx) => {
    await recordAttempt(tx, delivery, made.error);
    await heedReceiver(tx, rule, made);
  });
}
