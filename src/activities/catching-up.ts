import { takeDueMisses } from "../catalog/missed.ts";
import { backendsAway, tenantsWithMissesDue } from "../catalog/unfinished.ts";
import { checkResource } from "../intake/health.ts";
import { passSlots } from "../intake/slots.ts";
import { queueInBulk } from "../intake/syncing.ts";
import type { Services } from "./services.ts";

const BATCH = 1000;

/** Looks whether the backends that were away are back, and analyzes again the feeds that missed a model's step. */
export async function catchUp(services: Services): Promise<void> {
  const { catalog } = services;
  await Promise.all((await backendsAway(catalog)).map((backend) => checkResource(services, backend)));
  for (const tenantId of await tenantsWithMissesDue(catalog)) {
    await catalog.asTenant(tenantId, async (tx) => queueInBulk(services, tx, await takeDueMisses(tx, BATCH)));
    await passSlots(services, tenantId);
  }
}
