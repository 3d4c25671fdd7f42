import { toJson, type Tx } from "./database.ts";
import type { StepKey } from "./steps.ts";

export function saveCheckpoint(tx: Tx, key: StepKey, part: number, result: unknown): void {
  void tx.send(
    tx
      .insertInto("checkpoints")
      .values({ ...key, part, result: toJson(result) })
      .onConflict((conflict) => conflict.doNothing()),
  );
}

export async function checkpointsOf(tx: Tx, key: StepKey): Promise<Map<number, unknown>> {
  const rows = await tx
    .selectFrom("checkpoints")
    .select(["part", "result"])
    .where((where) => where.and(key))
    .execute();
  return new Map(rows.map(({ part, result }) => [part, result]));
}

export function clearCheckpoints(tx: Tx, key: StepKey): void {
  void tx.send(tx.deleteFrom("checkpoints").where((where) => where.and(key)));
}
