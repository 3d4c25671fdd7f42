// Making and changing rules. Applying them is in activities/rules.ts.
import type { Tx } from "../catalog/database.ts";
import { abandonDeliveries } from "../catalog/deliveries.ts";
import { Refusal } from "../catalog/refusal.ts";
import type { Conditions } from "../catalog/rule-conditions.ts";
import { connectable, createRule, lockRule, RESUMED, type Rule, updateRule } from "../catalog/rules.ts";
import { type Grant, requireScopes, type Scope } from "../catalog/tokens.ts";
import { sourceUrl } from "../net/download.ts";
import { RefusedAddress } from "../net/network.ts";
import { newSecret, type Receiver, rotated } from "../net/webhook.ts";
import type { Intake } from "./services.ts";

interface Actions {
  tags?: string[];
  connect?: number[];
  webhook?: string;
}

export interface RuleChanges {
  name?: string;
  enabled?: boolean;
  position?: number;
  conditions?: Conditions;
  actions?: Actions;
}

/** A webhook reads the catalog and sends it elsewhere, as an attached model backend does. */
const WEBHOOK_SCOPES: Scope[] = ["xixo:catalog:read", "xixo:resources:command"];

export const KEY_CHANGED = "The rule's webhook was saved under another key. Give it again.";

const ownerOf = ({ tenant_id, id }: Rule) => `rule ${tenant_id} ${id}`;

const seal = ({ resources }: Intake, rule: Rule, receiver: Receiver) => resources.vault.seal(ownerOf(rule), receiver);

/** Returns nothing when the rule has no webhook, or that was encrypted with another key. */
export const receiverOf = ({ resources }: Intake, rule: Rule) =>
  rule.webhook === null ? undefined : (resources.vault.open(ownerOf(rule), rule.webhook) as Receiver | undefined);

function refuse(code: string, message: string): never {
  throw new Refusal("invalid", code, message);
}

/** Locks a rule, if the caller may change it. */
export async function ruleToChange(tx: Tx, grant: Grant, id: number): Promise<Rule> {
  const rule = await lockRule(tx, id);
  if (rule.webhook !== null) requireScopes(grant, WEBHOOK_SCOPES);
  return rule;
}

/** Rules as a caller sees them. A URL may hold a secret, so only those who could set it see more than its origin. */
export async function viewRules(intake: Intake, tx: Tx, { scopes }: Grant, rules: Rule[]) {
  const connected = rules.flatMap(({ connect }) => connect);
  const present = new Set((await connectable(tx, connected).execute()).map(({ id }) => id));
  const shown = (url: string) =>
    WEBHOOK_SCOPES.every((scope) => scopes.includes(scope)) ? url : `${new URL(url).origin}/…`;
  return rules.map((rule) => {
    const receiver = receiverOf(intake, rule);
    const connect = rule.connect.filter((id) => present.has(id));
    const actions = {
      ...(rule.tags.length > 0 && { tags: rule.tags }),
      ...(connect.length > 0 && { connect }),
      ...(receiver && { webhook: shown(receiver.url) }),
    };
    return { ...rule, actions };
  });
}

/** Changes a rule, or makes one when there is no `id`. A secret is returned only when it is new. */
export async function saveRule(intake: Intake, grant: Grant, id: number | null, changes: RuleChanges) {
  const { conditions, actions, ...plain } = changes;
  if (actions?.webhook) {
    requireScopes(grant, WEBHOOK_SCOPES);
    await checkAddress(intake, actions.webhook);
  }
  return intake.catalog.asTenant(grant.tenantId, async (tx) => {
    const rule = await (id ? ruleToChange(tx, grant, id) : createRule(tx, { name: "", conditions: "{}" }));
    const { secret, ...acting } = actions ? await columnsFor(intake, tx, rule, actions) : { secret: undefined };
    const columns = { ...plain, ...acting, conditions: JSON.stringify(conditions ?? rule.conditions) };
    return { rule: await updateRule(tx, rule.id, columns), secret };
  });
}

async function checkAddress({ resources }: Intake, url: string): Promise<void> {
  try {
    await resources.network.pin(sourceUrl(url));
  } catch (error) {
    if (error instanceof RefusedAddress) refuse("address_refused", `actions.webhook: ${error.message}`);
    throw error;
  }
}

async function columnsFor(intake: Intake, tx: Tx, rule: Rule, { tags = [], connect = [], webhook: url }: Actions) {
  const found = (await connectable(tx, connect).execute()).map(({ id }) => id);
  const unknown = connect.find((id) => !found.includes(id));
  if (unknown) refuse("cannot_connect", `actions.connect: There is no file, note or address ${unknown}.`);
  const columns = { tags: [...new Set(tags)], connect: JSON.stringify(found), ...RESUMED };
  if (!url) {
    await abandonDeliveries(tx, rule.id, "The rule's webhook was removed.");
    return { ...columns, webhook: null, secret: undefined };
  }

  // Whoever holds one receiver's secret must not be able to sign for another.
  const earlier = receiverOf(intake, rule);
  const kept = earlier && new URL(earlier.url).origin === new URL(url).origin;
  const receiver = kept ? { ...earlier, url } : { url, secret: newSecret() };
  return { ...columns, webhook: seal(intake, rule, receiver), secret: kept ? undefined : receiver.secret };
}

export function requireReceiver(intake: Intake, rule: Rule): Receiver {
  return receiverOf(intake, rule) ?? refuse("no_webhook", rule.webhook ? KEY_CHANGED : "The rule has no webhook.");
}

export async function rotateSecret(intake: Intake, tx: Tx, rule: Rule): Promise<string> {
  const receiver = rotated(requireReceiver(intake, rule));
  await updateRule(tx, rule.id, { webhook: seal(intake, rule, receiver) });
  return receiver.secret;
}
