// Each model of a machine has a lane for bulk work, so that it stays loaded for as long as there is work for it.
import { type Kysely, sql } from "kysely";
import type { Tx } from "../catalog/database.ts";
import type { Tables } from "../catalog/tables.ts";
import { backendSettings, type BackendSettings, MODEL_ROLES } from "../resources/openai-compatible.ts";
import { backendsOf, machineOf, type Serving, serving } from "./backends.ts";
import { modelStepsFor } from "./steps/index.ts";

export const FIRST_LANE = 10;
/** Temporal is set up with this many priority levels. */
const LAST_LANE = 32;

/** The settings of every tenant's backends, without their secrets. */
export async function allBackends(db: Kysely<Tables>): Promise<BackendSettings[]> {
  const { rows } = await sql<{ settings: unknown }>`select all_backends() as settings`.execute(db);
  return rows.map(({ settings }) => backendSettings.parse(settings));
}

/** A machine's models are numbered by the last role that each serves, so the agent's comes last. */
export function laneOf(all: BackendSettings[], { machine, model }: Pick<Serving, "machine" | "model">): number {
  const here = all.filter((settings) => machineOf(settings) === machine);
  const byRole = MODEL_ROLES.flatMap((role) => here.flatMap(({ models }) => models[role] ?? []).sort());
  const models = byRole.filter((name, index) => byRole.lastIndexOf(name) === index);
  return Math.min(LAST_LANE, FIRST_LANE + Math.max(0, models.indexOf(model)));
}

/** The lane in which a bulk file is read: that of the first model that it will need. */
export async function bulkLanes(tx: Tx): Promise<(mime: string) => number> {
  const backends = await backendsOf(tx);
  const all = backends.length > 0 ? await allBackends(tx) : [];
  return (mime) => {
    const [first] = modelStepsFor(mime).flatMap((step) => serving(backends, step.role(mime)) ?? []);
    return first ? laneOf(all, first) : FIRST_LANE;
  };
}

/** Whether an analysis of any tenant waits for the machine in a lane before this one. */
export async function isWaitedFor(tx: Tx, machine: string, lane: number): Promise<boolean> {
  const { rows } = await sql<{ waited: boolean }>`select is_waited_for(${machine}, ${lane}) as waited`.execute(tx);
  return rows[0]?.waited ?? false;
}
