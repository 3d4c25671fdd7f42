import { fileURLToPath } from "node:url";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import type { Logger } from "pino";
import { catchUp } from "../activities/catching-up.ts";
import { fillDigests } from "../activities/digests.ts";
import { startEmbedding } from "../activities/embedding.ts";
import { followEdges } from "../activities/following.ts";
import { createActivities, createWebhookActivities, HEARTBEAT_MS } from "../activities/index.ts";
import { sweep, sweepStaging } from "../activities/sweep.ts";
import { reportAlive } from "../catalog/deadlines.ts";
import { foldMeasurements } from "../catalog/measurements.ts";
import { prune } from "../catalog/pruning.ts";
import { foldTallies } from "../catalog/tallies.ts";
import { webhookQueueOf } from "../intake/contract.ts";
import type { Intake } from "../intake/services.ts";
import type { Addresses } from "./connect.ts";
import type { Lifetime } from "./lifetime.ts";
import { temporalLog } from "./logging.ts";
import { serveMachines } from "./machines.ts";
import type { Settings } from "./settings.ts";

const BUNDLE = fileURLToPath(new URL("../workflows.bundle.js", import.meta.url));

export async function startWorker(
  settings: Settings,
  addresses: Addresses,
  intake: Intake,
  lifetime: Lifetime,
  logger: Logger,
) {
  const services = { ...intake, logger, refusals: new Map<string, string[]>() };

  // Before any timer is heard, so that the time the service was down has been given back by then.
  await reportAlive(intake.catalog);
  lifetime.every(5, () => reportAlive(intake.catalog));

  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger("ERROR", temporalLog(logger)),
    telemetryOptions: { logging: { filter: { core: "ERROR", other: "ERROR" }, forward: {} } },
  });
  const connection = await NativeConnection.connect({ address: addresses.temporal.address });
  lifetime.onStop(() => connection.close());
  const shared = { connection, namespace: settings.TEMPORAL_NAMESPACE, maxHeartbeatThrottleInterval: HEARTBEAT_MS };

  const worker = await Worker.create({
    ...shared,
    taskQueue: intake.workflows.taskQueue,
    workflowBundle: { codePath: BUNDLE },
    activities: createActivities(services),
    maxCachedWorkflows: 500,
    // After a crash, this is how long a workflow's next task waits for the worker that is gone.
    stickyQueueScheduleToStartTimeout: "5s",
  });
  lifetime.onStop(lifetime.run(worker));
  const webhooks = await Worker.create({
    ...shared,
    taskQueue: webhookQueueOf(intake.workflows.taskQueue),
    activities: createWebhookActivities(services),
    maxConcurrentActivityTaskExecutions: 16,
    maxConcurrentActivityTaskPolls: 2,
  });
  lifetime.onStop(lifetime.run(webhooks));
  serveMachines(services, addresses.databaseUrl, shared, lifetime);

  lifetime.every(3, () => sweep(services));
  lifetime.every(2, () => followEdges(services));
  lifetime.every(5, () => catchUp(services));
  lifetime.every(2, () => startEmbedding(services));
  lifetime.every(10, () => foldTallies(intake.catalog));
  lifetime.every(60, () => fillDigests(services));
  lifetime.every(60, () => foldMeasurements(intake.catalog));
  lifetime.every(10, () => prune(intake.catalog, settings.XIXO_KEEP_DAYS));
  lifetime.every(10 * 60, () => sweepStaging(services));
}
