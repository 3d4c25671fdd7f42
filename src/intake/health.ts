import { makeMissesDue } from "../catalog/missed.ts";
import { type Health, recordHealth, type Resource } from "../catalog/resources.ts";
import { Unreachable } from "../resources/source.ts";
import type { Intake } from "./services.ts";

const CHECK_MS = 10_000;

/** Asks a resource whether it works, and records the answer. */
export async function checkResource({ catalog, resources }: Intake, resource: Resource): Promise<Resource> {
  const limit = AbortSignal.timeout(CHECK_MS);
  let health: Health;
  try {
    health = { away: false, problem: await resources.connect(resource).check(limit) };
  } catch (error) {
    if (!(error instanceof Unreachable || limit.aborted)) throw error;
    health = { away: true, problem: limit.aborted ? "It did not answer in ten seconds." : (error as Error).message };
  }
  return catalog.asTenant(resource.tenant_id, async (tx) => {
    if (resource.away && !health.away) await makeMissesDue(tx, resource.id);
    return recordHealth(tx, resource.id, health);
  });
}
