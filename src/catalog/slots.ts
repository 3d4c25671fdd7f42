// A tenant has a fixed number of slots, and an analysis reads only while it holds one. A slot is wanted, then granted
// (its workflow is being woken), then held.
import { sql } from "kysely";
import { type Analysis, OPEN } from "./analyses.ts";
import { lock, type Tx } from "./database.ts";
import { RUNNING, WAITING } from "./deadlines.ts";

const slotOf = (tx: Tx, id: number) => tx.updateTable("analyses").where("id", "=", id).where("status", "in", OPEN);

/** Hands the free slots to the analyses that wait, in lane order, and returns those. */
export async function grantSlots(tx: Tx, cap: number): Promise<Analysis[]> {
  await lock(tx, "slots");
  const { rows } = await sql<Analysis>`
    update analyses set slot = 'granted' where slot = 'wanted' and id = any(array(
      select id from analyses where slot = 'wanted' order by lane, queued_at, id
      limit greatest(0, ${cap} - (select count(*) from analyses where slot in ('granted', 'held')))))
    returning *`.execute(tx);
  return rows;
}

/** Joins the queue, and starts running if it is this analysis's turn. Returns whose turn it has become. */
export async function requestSlot(tx: Tx, id: number, cap: number): Promise<Analysis[]> {
  await lock(tx, "slots");
  await slotOf(tx, id).where("slot", "is", null).set({ slot: "wanted" }).execute();
  const granted = await grantSlots(tx, cap);
  await slotOf(tx, id)
    .where("slot", "=", "granted")
    .set({ slot: "held", ...RUNNING })
    .execute();
  return granted.filter((other) => other.id !== id);
}

/** Gives the slot up while the analysis waits for something else. Returns whose turn it has become. */
export async function releaseSlot(tx: Tx, id: number, cap: number): Promise<Analysis[]> {
  await lock(tx, "slots");
  await slotOf(tx, id)
    .where("slot", "=", "held")
    .set({ slot: null, ...WAITING })
    .execute();
  return grantSlots(tx, cap);
}

export async function isHoldingUpUrgentWork(tx: Tx, { lane }: Analysis): Promise<boolean> {
  const waiting = tx.selectFrom("analyses").select("id").where("slot", "=", "wanted").where("lane", "<", lane);
  return (await waiting.limit(1).executeTakeFirst()) !== undefined;
}
