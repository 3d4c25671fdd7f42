// A tenant has a fixed number of slots, and an analysis reads only while it holds one. A slot is wanted, then granted
// (its workflow is being woken), then held.
import { type Compilable, sql } from "kysely";
import { type Analysis, OPEN } from "./analyses.ts";
import { lock, type Tx } from "./database.ts";
import { RUNNING, WAITING } from "./deadlines.ts";

const slotOf = (tx: Tx, id: number) => tx.updateTable("analyses").where("id", "=", id).where("status", "in", OPEN);

/** Hands the free slots to the analyses that wait, in lane order, and returns those. `change` is made first. */
export function grantSlots(tx: Tx, cap: number, change?: Compilable): Promise<Analysis[]> {
  void lock(tx, "slots");
  if (change) void tx.send(change);
  return tx.send(sql<Analysis>`
    update analyses set slot = 'granted' where slot = 'wanted' and id = any(array(
      select id from analyses where slot = 'wanted' order by lane, queued_at, id
      limit greatest(0, ${cap} - (select count(*) from analyses where slot in ('granted', 'held')))))
    returning *`);
}

/** Joins the queue, and starts running if it is this analysis's turn. Returns whose turn it has become. */
export async function requestSlot(tx: Tx, id: number, cap: number): Promise<Analysis[]> {
  const granted = grantSlots(tx, cap, slotOf(tx, id).where("slot", "is", null).set({ slot: "wanted" }));
  void tx.send(
    slotOf(tx, id)
      .where("slot", "=", "granted")
      .set({ slot: "held", ...RUNNING }),
  );
  return (await granted).filter((other) => other.id !== id);
}

/** Gives the slot up while the analysis waits for something else. Returns whose turn it has become. */
export const releaseSlot = (tx: Tx, id: number, cap: number): Promise<Analysis[]> =>
  grantSlots(
    tx,
    cap,
    slotOf(tx, id)
      .where("slot", "=", "held")
      .set({ slot: null, ...WAITING }),
  );

export async function isHoldingUpUrgentWork(tx: Tx, { lane }: Analysis): Promise<boolean> {
  const waiting = tx.selectFrom("analyses").select("id").where("slot", "=", "wanted").where("lane", "<", lane);
  return (await waiting.limit(1).executeTakeFirst()) !== undefined;
}
