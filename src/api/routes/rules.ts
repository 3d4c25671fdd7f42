import { z } from "zod";
import type { RuleRequest } from "../../activities/rules.ts";
import { Refusal } from "../../catalog/refusal.ts";
import { ruleConditions, ruleTag } from "../../catalog/rule-conditions.ts";
import { deleteRule, getRule, listRules, type Rule, updateRule } from "../../catalog/rules.ts";
import { createRun } from "../../catalog/runs.ts";
import { type RuleChanges, ruleToChange, saveRule, viewRules } from "../../intake/rules.ts";
import { parseQuery } from "../../search/query.ts";
import { type Call, EDITING, route } from "../route.ts";
import { byId, page, started, text } from "../schemas.ts";

const MAX_ENDS = 20;
/** Below the number at which a query drops the rest, which would widen the rule. */
const MAX_TERMS = 30;

const hasTerms = ({ length }: unknown[]) => length > 0 && length <= MAX_TERMS;

const actions = z
  .strictObject({
    tags: z.array(ruleTag).max(MAX_ENDS),
    connect: z.array(z.int().positive()).max(MAX_ENDS).describe("The ids of feeds."),
    webhook: z.string().trim().min(1).max(2048).describe("The URL to call."),
  })
  .partial();

const newRule = z.strictObject({
  name: text.trim().min(1).max(200),
  enabled: z.boolean().optional(),
  position: z.int().min(0).max(1_000_000).optional().describe("Rules run from the lowest. A new one runs last."),
  conditions: ruleConditions
    .refine((given) => Object.keys(given).length > 0, "A rule needs a condition: mime, kind, tag, path or text.")
    .refine(
      (given) => !given.text || hasTerms(parseQuery(given.text)),
      `Its text needs from 1 to ${MAX_TERMS} words or phrases.`,
    ),
  actions: actions.refine(
    (given) => Object.values(given).some(({ length }) => length > 0),
    "A rule needs an action: tags, connect or webhook.",
  ),
});

const rule = z
  .object({
    id: z.int(),
    name: z.string(),
    enabled: z.boolean(),
    position: z.int(),
    conditions: ruleConditions,
    actions,
    webhook_gone: z.boolean().describe("Its receiver answered 410, and its deliveries wait."),
    secret: z.string().optional().describe("What its webhook is signed with. Only in the reply that makes it."),
    created_at: z.date(),
  })
  .meta({ id: "Rule" });

async function view({ services, inTenant, grant }: Call, found: Rule) {
  const [shown] = await inTenant((tx) => viewRules(services, tx, grant, [found]));
  return shown as NonNullable<typeof shown>;
}

async function save(call: Call, id: number | null, changes: RuleChanges) {
  const { rule, secret } = await saveRule(call.services, call.grant, id, changes);
  return { ...(await view(call, rule)), secret };
}

async function start({ services, inTenant, grant }: Call, kind: "apply" | "withdraw", request: RuleRequest) {
  const run = await inTenant(async (tx) => {
    const { id, enabled } = await ruleToChange(tx, grant, request.rule_id);
    if (kind === "withdraw") await updateRule(tx, id, { enabled: false });
    else if (!enabled) throw new Refusal("invalid", "rule_disabled", "The rule is disabled. Enable it first.");
    return createRun(tx, { kind, request: JSON.stringify(request) });
  });
  await services.workflows.startRun(run);
  return { run_id: run.id };
}

export const ruleRoutes = [
  route({
    method: "get",
    path: "/rules",
    operationId: "listRules",
    summary: "List all the rules, in the order that they run in.",
    scope: "xixo:catalog:read",
    replies: { 200: z.object({ rules: z.array(rule), ...page }) },
    async handle({ services, inTenant, grant }) {
      const rules = await inTenant(async (tx) => viewRules(services, tx, grant, await listRules(tx)));
      return { rules, total: rules.length, next: null };
    },
  }),
  route({
    method: "post",
    path: "/rules",
    operationId: "createRule",
    summary: "Make a rule. One with a webhook also needs xixo:catalog:read and xixo:resources:command.",
    scope: "xixo:catalog:write",
    body: newRule,
    replies: { 201: rule },
    handle: (call) => save(call, null, call.body),
  }),
  route({
    method: "get",
    path: "/rules/:id",
    operationId: "getRule",
    summary: "Show a rule.",
    scope: "xixo:catalog:read",
    params: byId,
    replies: { 200: rule },
    handle: async (call) => view(call, await call.inTenant((tx) => getRule(tx, call.params.id))),
  }),
  route({
    method: "patch",
    path: "/rules/:id",
    operationId: "changeRule",
    summary: "Change a rule. Conditions and actions are each replaced whole.",
    scope: EDITING,
    params: byId,
    body: newRule.partial(),
    replies: { 200: rule },
    handle: (call) => save(call, call.params.id, call.body),
  }),
  route({
    method: "delete",
    path: "/rules/:id",
    operationId: "deleteRule",
    summary: "Delete a rule and its deliveries. The tags and connections that it made stay.",
    scope: "xixo:catalog:write",
    params: byId,
    replies: { 200: z.object({ deleted: z.literal(true) }) },
    async handle({ inTenant, grant, params }) {
      await inTenant(async (tx) => deleteRule(tx, (await ruleToChange(tx, grant, params.id)).id));
      return { deleted: true as const };
    },
  }),
  route({
    method: "post",
    path: "/rules/:id/apply",
    operationId: "applyRule",
    summary: "Apply a rule to what is in the catalog, with no new analysis.",
    scope: "xixo:catalog:write",
    params: byId,
    body: z.strictObject({ webhook: z.boolean().default(true).describe("Whether to call its webhook too.") }),
    replies: { 202: started },
    handle: (call) => start(call, "apply", { rule_id: call.params.id, ...call.body }),
  }),
  route({
    method: "post",
    path: "/rules/:id/withdraw",
    operationId: "withdrawRule",
    summary: "Disable a rule, and take back the tags and connections that it made.",
    scope: "xixo:catalog:write",
    params: byId,
    replies: { 202: started },
    handle: (call) => start(call, "withdraw", { rule_id: call.params.id, webhook: false }),
  }),
];
