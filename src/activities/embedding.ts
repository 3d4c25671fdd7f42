// Passages are embedded after their analyses, by one workflow for each tenant, in the embedding model's lane.
import { AsyncResource } from "node:async_hooks";
import { activityInfo, cancellationSignal } from "@temporalio/activity";
import type PQueue from "p-queue";
import type { Tx } from "../catalog/database.ts";
import { recordHealth } from "../catalog/resources.ts";
import { checkResource } from "../intake/health.ts";
import { backendsOf, type Serving, serving } from "../models/backends.ts";
import { ModelFailure } from "../models/calls.ts";
import { allBackends, isWaitedFor, laneOf } from "../models/lanes.ts";
import * as embeddings from "../search/embeddings.ts";
import { embeddingModel } from "../search/meaning.ts";
import type { Queueing } from "./lanes.ts";
import type { Services } from "./services.ts";

/** After this long, other tenants have a turn. */
const TURN_MS = 10_000;
const PROBLEM = "Embedding failed: ";

/** What there is to embed, unless the backend is away or a more urgent lane has work for its machine. */
async function nextWork(tx: Tx) {
  const backend = serving(await backendsOf(tx), "embedding");
  if (!backend || backend.resource.away) return undefined;
  const lane = laneOf(await allBackends(tx), backend);
  if (await isWaitedFor(tx, backend.machine, lane)) return undefined;
  await embeddings.adopt(tx, backend);
  const batch = await embeddings.nextBatch(tx, backend);
  return batch.length > 0 ? { backend, lane, batch } : undefined;
}

/** Starts the workflow of each tenant that has work for it. The waiting passages are the outbox. */
export async function startEmbedding({ catalog, workflows }: Services): Promise<void> {
  for (const tenant of await embeddings.tenantsThatEmbed(catalog)) {
    if (await catalog.asTenant(tenant.id, nextWork)) await workflows.startEmbedding(tenant);
  }
  await embeddings.deleteUnusedVectors(catalog);
}

export async function joinEmbeddingLane(services: Services, tenantId: number): Promise<Queueing | undefined> {
  const work = await services.catalog.asTenant(tenantId, nextWork);
  return work && { name: "embed", lane: work.lane, taskQueue: services.workflows.queueOf(work.backend.machine) };
}

/** Embeds batch after batch for one of the machine's `turns`. Says whether the model answered. */
export function embed(services: Services, turns: PQueue, tenantId: number): Promise<boolean> {
  async function takeTurn() {
    for (const until = Date.now() + TURN_MS; Date.now() < until;) {
      const work = await services.catalog.asTenant(tenantId, nextWork);
      if (!work || services.workflows.queueOf(work.backend.machine) !== activityInfo().taskQueue) break;
      if (!(await embedBatch(services, work.backend, work.batch))) return false;
    }
    return true;
  }
  // Bound, since the queue starts a turn in the context of the activity whose turn has just ended.
  return turns.add(AsyncResource.bind(takeTurn));
}

async function embedBatch(services: Services, backend: Serving, batch: embeddings.Waiting[]): Promise<boolean> {
  const { resource } = backend;
  const inTenant = services.catalog.tenant(resource.tenant_id);
  const unknown = await inTenant((tx) => embeddings.linkKnown(tx, batch));
  const texts = new Map(unknown.map(({ digest, body }) => [digest, body]));
  if (texts.size === 0) return true;
  try {
    const vectors = await embeddingModel(services, backend, cancellationSignal()).embed([...texts.values()]);
    const byDigest = new Map([...texts.keys()].map((digest, at) => [digest, vectors[at] ?? []]));
    await inTenant(async (tx) => {
      await embeddings.saveVectors(tx, backend, unknown, byDigest);
      if (resource.problem?.startsWith(PROBLEM)) await recordHealth(tx, resource.id, { away: false });
    });
    return true;
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    // One text can break every call about it on a server that is otherwise well, so the check has the last word.
    if (error.kind === "away" && (await checkResource(services, resource)).away) return false;
    await inTenant(async (tx) => {
      await embeddings.postpone(tx, unknown);
      await recordHealth(tx, resource.id, { away: false, problem: PROBLEM + error.message });
    });
    return false;
  }
}
