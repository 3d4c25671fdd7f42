import { type Insertable, type Selectable, sql, type Updateable } from "kysely";
import { lock, lockShared, type Tx } from "./database.ts";
import { notFound, Refusal } from "./refusal.ts";
import type { Tables } from "./tables.ts";

export type Rule = Selectable<Tables["rules"]>;

const MAX_RULES = 200;

/** The changes to a rule that let its receiver be called at once, whatever it last said. */
export const RESUMED = { webhook_gone: false, rests_until: null };

/** The step that a rule's edges belong to. Each rule has its own, so that it can be applied or withdrawn alone. */
export const ruleStep = ({ id }: Pick<Rule, "id">) => `rule ${id}`;

const rules = (tx: Tx) => tx.selectFrom("rules").selectAll().orderBy("position").orderBy("id");

export const listRules = (tx: Tx) => rules(tx).execute();

export const getRule = async (tx: Tx, id: number) =>
  (await rules(tx).where("id", "=", id).executeTakeFirst()) ?? notFound(`rule ${id}`);

export const hasRules = async (tx: Tx) =>
  (await rules(tx).where("enabled", "=", true).limit(1).executeTakeFirst()) !== undefined;

/** The rules in their order. None is changed or deleted until the commit. */
export async function holdRules(tx: Tx): Promise<Rule[]> {
  await lockShared(tx, "rules");
  return listRules(tx);
}

/** Whatever changes a rule takes this lock first. */
export async function lockRule(tx: Tx, id: number): Promise<Rule> {
  await lock(tx, "rules");
  return getRule(tx, id);
}

/** The new rule runs last. */
export async function createRule(tx: Tx, rule: Pick<Insertable<Tables["rules"]>, "name" | "conditions">) {
  await lock(tx, "rules");
  const others = await listRules(tx);
  if (others.length >= MAX_RULES) throw new Refusal("invalid", "too_many", `A tenant has at most ${MAX_RULES} rules.`);
  const position = (others.at(-1)?.position ?? 0) + 1;
  return tx
    .insertInto("rules")
    .values({ ...rule, position })
    .returningAll()
    .executeTakeFirstOrThrow();
}

export const updateRule = (tx: Tx, id: number, changes: Updateable<Tables["rules"]>) =>
  tx.updateTable("rules").set(changes).where("id", "=", id).returningAll().executeTakeFirstOrThrow();

export const deleteRule = (tx: Tx, id: number) => tx.deleteFrom("rules").where("id", "=", id).execute();

/** Rules name their tags, so they would bring back a tag that has been renamed or merged into another. */
export async function retagRules(tx: Tx, from: string, to: string): Promise<void> {
  await sql`
    update rules set tags = array(select distinct unnest(array_replace(tags, ${from}, ${to})) order by 1)
    where ${from} = any(tags)`.execute(tx);
  await sql`
    update rules set conditions = conditions || jsonb_build_object('tag', ${to}::text)
    where conditions ->> 'tag' = ${from}`.execute(tx);
}

/** A query for those of these feeds that a rule can connect to. Tags are named in its `tags`. */
export const connectable = (tx: Tx, ids: number[]) =>
  tx
    .selectFrom("feeds")
    .select("id")
    .where(sql<boolean>`id = any(${ids})`)
    .where("type", "not in", ["xixo:tag", "xixo:mime"])
    .orderBy("id");
