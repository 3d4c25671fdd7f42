import { toJson, type Tx } from "./database.ts";
import type { StepKey } from "./steps.ts";

export async function saveCheckpoint(tx: Tx, key: StepKey, part: number, result: unknown): Promise<void> {
  await tx
    .insertInto("checkpoints")
    .values({ ...key, part, result: toJson(result) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function checkpointsOf(tx: Tx, key: StepKey): Promise<Map<number, unknown>> {
  const rows = await tx
    .selectFrom("checkpoints")
    .select(["part", "result"])
    .where((where) => where.and(key))
    .execute();
  return new Map(rows.map(({ part, result }) => [part, result]));
}

export async function clearCheckpoints(tx: Tx, key: StepKey): Promise<void> {
  await tx
    .deleteFrom("checkpoints")
    .where((where) => where.and(key))
    .execute();
}
