import { followMoves } from "../catalog/moves.ts";
import { tenantsBehind } from "../catalog/stale.ts";
import { indexStale } from "../search/reindexing.ts";
import type { Services } from "./services.ts";

/** Small enough that tenants take turns, and that a worker stops promptly. */
const BATCH = 1000;

/** Takes a person's edges to the files that have moved, and brings search into line with edges that changed in bulk. */
export async function followEdges({ catalog }: Services): Promise<void> {
  for (const tenantId of await tenantsBehind(catalog)) {
    const inTenant = catalog.tenant(tenantId);
    await inTenant((tx) => followMoves(tx, BATCH));
    await indexStale(inTenant, BATCH);
  }
}
