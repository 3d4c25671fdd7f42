// The step `rules`, and the runs that bring one rule to the whole catalog.
import { cancellationSignal } from "@temporalio/activity";
import type { Tx } from "../catalog/database.ts";
import { log } from "../catalog/log.ts";
import { lockSubjectsAfter, type RuleSubject, ruleSubjects } from "../catalog/rule-subjects.ts";
import { holdRules, type Rule } from "../catalog/rules.ts";
import { endRun, type Run, updateOpenRun } from "../catalog/runs.ts";
import { saveStep } from "../catalog/steps.ts";
import type { AnalysisRef, RunRef } from "../intake/contract.ts";
import { indexFeed } from "../search/indexing.ts";
import { announce, edgesBy, meets, setEdges } from "./ruling.ts";
import { whileRunning } from "./runs.ts";
import { type Services, whileOpen } from "./services.ts";

const RULES = "rules";
/** A batch holds its feeds' locks, and often the tenant's lock on tags. */
const BATCH = 50;

export interface RuleRequest {
  rule_id: number;
  webhook: boolean;
}

/** It is never cached: it is quick, and tags, paths and rules change while the bytes stay the same. */
export async function rules(services: Services, ref: AnalysisRef): Promise<void> {
  const startedAt = new Date();
  const toWake: number[] = [];
  await whileOpen(services, ref, async (tx, analysis) => {
    const all = await holdRules(tx);
    const [before] = all.some(({ enabled }) => enabled) ? await ruleSubjects(tx, [analysis.feed_id]) : [];
    if (!before) return;
    const { feed, met } = await applyInOrder(tx, before, all);

    const matched = [];
    for (const rule of met) {
      const delivery = rule.webhook ? await announce(tx, feed, rule) : undefined;
      if (delivery?.isNew) toWake.push(rule.id);
      matched.push({ rule_id: rule.id, name: rule.name, ...edgesBy(rule, feed), delivery_id: delivery?.id ?? null });
    }
    const key = { name: RULES, digest: feed.digest, basis: "" };
    await saveStep(tx, analysis, key, { startedAt, own: true, result: { matched } });
    log(tx, analysis.id, `${RULES}: matched ${met.map(({ name }) => `"${name}"`).join(", ") || "none"}`);
    if (feed !== before) await indexFeed(tx, feed.id);
  });
  await Promise.all(toWake.map((ruleId) => services.workflows.wakeWebhook({ tenantId: ref.tenantId, ruleId })));
}

async function applyInOrder(tx: Tx, feed: RuleSubject, all: Rule[]) {
  const met = [];
  for (const rule of all.filter(({ enabled }) => enabled)) {
    const matched = await meets(tx, feed, rule, all);
    feed = await setEdges(tx, feed, rule, matched);
    if (matched) met.push(rule);
  }
  return { feed, met };
}

/** Applies or withdraws a rule, from the last feed that a batch saved. */
export async function walkRule(services: Services, ref: RunRef): Promise<void> {
  for (;;) {
    cancellationSignal().throwIfAborted();
    const batch = await whileRunning(services, ref, ruleBatch);
    if (!batch) return;
    if (batch.announced) await services.workflows.wakeWebhook({ tenantId: ref.tenantId, ruleId: batch.ruleId });
  }
}

/** Returns nothing when there is no more to do. */
async function ruleBatch(tx: Tx, run: Run) {
  const { rule_id: ruleId, webhook } = run.request as RuleRequest;
  const applying = run.kind === "apply";
  const ids = await lockSubjectsAfter(tx, Number(run.cursor), BATCH);
  if (ids.length === 0) return undefined;
  const all = await holdRules(tx);
  const rule = all.find(({ id }) => id === ruleId);
  if (rule?.enabled !== applying) {
    await endRun(tx, run.id, "cancelled", `its rule was ${!rule ? "deleted" : applying ? "disabled" : "enabled"}`);
    return undefined;
  }

  let { changed } = run;
  let announced = false;
  for (const before of await ruleSubjects(tx, ids)) {
    const matched = applying && (await meets(tx, before, rule, all));
    const feed = await setEdges(tx, before, rule, matched);
    const isNew = matched && webhook && rule.webhook !== null && (await announce(tx, feed, rule)).isNew;
    if (feed !== before) await indexFeed(tx, feed.id);
    if (feed !== before || isNew) changed++;
    announced ||= isNew;
  }
  await updateOpenRun(tx, run.id, { cursor: JSON.stringify(ids.at(-1)), seen: run.seen + ids.length, changed });
  return { ruleId, announced };
}
