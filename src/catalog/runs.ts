import { expressionBuilder, type Insertable, type Selectable, type UpdateObject } from "kysely";
import { OPEN } from "./analyses.ts";
import { NOW, storable, type Tx } from "./database.ts";
import { paged, type Paging } from "./paging.ts";
import { notFound } from "./refusal.ts";
import type { Status, Tables } from "./tables.ts";

export type Run = Selectable<Tables["runs"]>;

const runs = (tx: Tx) => tx.selectFrom("runs").selectAll();

export const getRun = async (tx: Tx, id: number) =>
  (await runs(tx).where("id", "=", id).executeTakeFirst()) ?? notFound(`run ${id}`);

export const openSyncOf = (tx: Tx, resourceId: number) =>
  runs(tx)
    .where("resource_id", "=", resourceId)
    .where("kind", "=", "sync")
    .where("status", "in", OPEN)
    .executeTakeFirst();

export const createRun = (tx: Tx, run: Insertable<Tables["runs"]>) =>
  tx.insertInto("runs").values(run).returningAll().executeTakeFirstOrThrow();

/** Changes a run that is open, and holds its lock until the commit. Returns nothing if it has ended. */
export const updateOpenRun = (tx: Tx, id: number, changes: UpdateObject<Tables, "runs">) =>
  tx
    .updateTable("runs")
    .set(changes)
    .where("id", "=", id)
    .where("status", "in", OPEN)
    .returningAll()
    .executeTakeFirst();

/** Ends a run that is open, and says whether it was. */
export async function endRun(tx: Tx, id: number, status: Status, error: string | null = null): Promise<boolean> {
  const ended = await updateOpenRun(tx, id, {
    status,
    error: error && storable(error),
    cursor: null,
    finished_at: NOW,
  });
  await tx.deleteFrom("run_pages").where("run_id", "=", id).execute();
  return ended !== undefined;
}

const views = (tx: Tx) =>
  tx
    .selectFrom("runs")
    .leftJoin("resources", "resources.id", "resource_id")
    .selectAll("runs")
    .select("resources.key as resource")
    .orderBy("runs.id", "desc");

export const viewRun = async (tx: Tx, id: number) =>
  (await views(tx).where("runs.id", "=", id).executeTakeFirst()) ?? notFound(`run ${id}`);

export async function listRuns(tx: Tx, { status }: { status?: Status[] }, paging: Paging) {
  const where = expressionBuilder<Tables, "runs">();
  const { ids, ...page } = await paged(tx, "runs", where.and(status ? [where("status", "in", status)] : []), paging);
  return { runs: ids.length > 0 ? await views(tx).where("runs.id", "in", ids).execute() : [], ...page };
}
