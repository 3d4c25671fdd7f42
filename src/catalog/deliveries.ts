import { expressionBuilder, type Insertable, type Selectable, sql } from "kysely";
import { type Catalog, NOW, type Tx } from "./database.ts";
import { fromNow } from "./deadlines.ts";
import { paged, type Paging } from "./paging.ts";
import type { Rule } from "./rules.ts";
import type { Tables } from "./tables.ts";

export type Delivery = Selectable<Tables["deliveries"]>;

const [MINUTE, HOUR] = [60, 3600];
/** The seconds after each failed attempt, as the Standard Webhooks specification suggests: about three days in all. */
const WAITS = [5, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR];
const JITTER = 0.1;
/** Each is a call to Temporal. */
const WOKEN = 20;

/** Of a row of `rules`: when its next delivery is to be tried, or null when it has none or they must wait for a person. */
const NEXT_DUE = sql<Date | null>`(
  select greatest(due_at, rests_until) from deliveries
  where rule_id = rules.id and due_at is not null and enabled and webhook is not null and not webhook_gone
  order by due_at limit 1)`;

const deliveriesOf = (tx: Tx, ruleId: number) => tx.selectFrom("deliveries").where("rule_id", "=", ruleId);

/** Makes a delivery unless the rule has one for these bytes of the feed. The caller holds the feed's lock. */
export async function queueDelivery(tx: Tx, delivery: Insertable<Tables["deliveries"]>) {
  const earlier = await deliveriesOf(tx, delivery.rule_id)
    .select("id")
    .where("feed_id", "=", delivery.feed_id)
    .where("digest", "=", delivery.digest)
    .executeTakeFirst();
  const { id } =
    earlier ?? (await tx.insertInto("deliveries").values(delivery).returning("id").executeTakeFirstOrThrow());
  return { id, isNew: !earlier };
}

export const dueDeliveries = (tx: Tx, ruleId: number, limit: number) =>
  deliveriesOf(tx, ruleId)
    .selectAll()
    .where("due_at", "<=", sql<Date>`now()`)
    .orderBy("due_at")
    .orderBy("id")
    .limit(limit)
    .execute();

/** Milliseconds until a rule's next delivery is due, or null when it has none to send. */
export async function nextDueIn(tx: Tx, ruleId: number): Promise<number | null> {
  const { rows } = await sql<{ ms: number | null }>`
    select ceil(extract(epoch from ${NEXT_DUE} - now()) * 1000)::bigint as ms from rules where id = ${ruleId}
  `.execute(tx);
  return rows[0]?.ms ?? null;
}

/** Records what a receiver said of itself, unless the rule has been given another since it was called. */
export async function heedReceiver(tx: Tx, rule: Rule, { gone, restMs }: { gone?: boolean; restMs?: number }) {
  if (!gone && !restMs) return;
  const rest = sql<Date>`greatest(rests_until, ${fromNow((restMs ?? 0) / 1000)})`;
  await tx
    .updateTable("rules")
    .set(gone ? { webhook_gone: true } : { rests_until: rest })
    .where("id", "=", rule.id)
    .where("webhook", "=", rule.webhook)
    .execute();
}

export async function recordAttempt(tx: Tx, { id, attempts }: Delivery, error: string | null): Promise<void> {
  const wait = WAITS[attempts];
  function outcome() {
    if (error === null) return { status: "delivered", body: "", due_at: null } as const;
    if (wait === undefined) return { status: "failed", due_at: null } as const;
    return { due_at: fromNow(wait * (1 + JITTER * Math.random())) };
  }
  await tx
    .updateTable("deliveries")
    .set({ error, attempts: attempts + 1, attempted_at: NOW, ...outcome() })
    .where("id", "=", id)
    .$if(error !== null, (update) => update.where("status", "=", "pending"))
    .execute();
}

/** Starts again each of a rule's deliveries that has not arrived, and says how many there are. */
export async function retryDeliveries(tx: Tx, ruleId: number): Promise<number> {
  const { numUpdatedRows } = await tx
    .updateTable("deliveries")
    .set({ status: "pending", attempts: 0, due_at: NOW })
    .where("rule_id", "=", ruleId)
    .where("status", "<>", "delivered")
    .executeTakeFirstOrThrow();
  return Number(numUpdatedRows);
}

export async function abandonDeliveries(tx: Tx, ruleId: number, error: string): Promise<void> {
  await tx
    .updateTable("deliveries")
    .set({ status: "failed", error, due_at: null })
    .where("rule_id", "=", ruleId)
    .where("due_at", "is not", null)
    .execute();
}

export async function listDeliveries(tx: Tx, ruleId: number, { status, ...paging }: Paging & Partial<Delivery>) {
  const where = expressionBuilder<Tables, "deliveries">().and({ rule_id: ruleId, ...(status && { status }) });
  const { ids, ...page } = await paged(tx, "deliveries", where, paging);
  const listed = deliveriesOf(tx, ruleId).where(sql<boolean>`id = any(${ids})`);
  return { deliveries: await listed.selectAll().orderBy("id", "desc").execute(), ...page };
}

/** For the sweep: a sample of the rules, of any tenant, that have a delivery which should have been tried by now. */
export const rulesOverdue = ({ asOwner }: Catalog) =>
  asOwner
    .selectFrom("rules")
    .select(["tenant_id as tenantId", "id as ruleId"])
    .where(NEXT_DUE, "<", sql<Date>`now() - interval '5 seconds'`)
    .orderBy(sql`random()`)
    .limit(WOKEN)
    .execute();
