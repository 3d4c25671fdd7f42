import type { Analysis } from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import { grantSlots } from "../catalog/slots.ts";
import type { Intake } from "./services.ts";

/** Runs a change that grants slots, then wakes the workflow of each analysis that got one, or starts it. */
export async function passSlots(
  { catalog, workflows, slotsPerTenant }: Intake,
  tenantId: number,
  grant: (tx: Tx, cap: number) => Promise<Analysis[]> = grantSlots,
): Promise<void> {
  const calls = await catalog.routinely(tenantId, async (tx) => {
    const due = [];
    for (const analysis of await grant(tx, slotsPerTenant)) {
      const launch = analysis.workflow === "pending" && (await workflows.launchOf(tx, analysis));
      due.push(() => (launch ? workflows.start(launch) : workflows.wake(analysis.id)));
    }
    return due;
  });
  await Promise.all(calls.map((call) => call()));
}
