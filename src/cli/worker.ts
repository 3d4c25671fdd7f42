import { fileURLToPath } from "node:url";
import { Client } from "@temporalio/client";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import type { Logger } from "pino";
import { catchUp } from "../activities/catching-up.ts";
import { fillDigests } from "../activities/digests.ts";
import { startEmbedding } from "../activities/embedding.ts";
import { followEdges } from "../activities/following.ts";
import { createActivities, createWebhookActivities, HEARTBEAT_MS } from "../activities/index.ts";
import type { Services } from "../activities/services.ts";
import { sweep } from "../activities/sweep.ts";
import { reportAlive } from "../catalog/deadlines.ts";
import { foldMeasurements } from "../catalog/measurements.ts";
import { prune } from "../catalog/pruning.ts";
import { foldTallies } from "../catalog/tallies.ts";
import { openSessionLocks } from "../catalog/session-locks.ts";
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
  const connection = await NativeConnection.connect({
    address: addresses.temporal.address,
    ...settings.temporalAccess,
  });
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
  // The embedded Temporal has no other worker to share the work with.
  if (!settings.TEMPORAL_ADDRESS)
    intake.workflows.startEagerlyWith(new Client({ connection, namespace: shared.namespace }));
  const webhooks = await Worker.create({
    ...shared,
    taskQueue: webhookQueueOf(intake.workflows.taskQueue),
    activities: createWebhookActivities(services),
    maxConcurrentActivityTaskExecutions: 16,
    maxConcurrentActivityTaskPolls: 2,
  });
  lifetime.onStop(lifetime.run(webhooks));
  serveMachines(services, addresses.databaseUrl, shared, lifetime);

  // One worker does these for all. When it ends, Postgres frees its lock and another takes over.
  let hasChores = false;
  const locks = openSessionLocks(addresses.databaseUrl, () => (hasChores = false));
  lifetime.onStop(locks.close);
  const offer = async () => void (hasChores ||= await locks.take("chores"));
  await offer();
  lifetime.every(1, offer);
  const chore = (seconds: number, job: (services: Services) => Promise<void>) =>
    lifetime.every(seconds, async () => (hasChores ? job(services) : undefined));
  chore(3, sweep);
  chore(2, followEdges);
  chore(5, catchUp);
  chore(2, startEmbedding);
  chore(10, ({ catalog }) => foldTallies(catalog));
  chore(10, ({ catalog }) => prune(catalog, settings.XIXO_KEEP_DAYS));
  chore(60, ({ catalog }) => foldMeasurements(catalog));
  chore(60, fillDigests);
}
