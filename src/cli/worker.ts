import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import type { Logger } from "pino";
import { createActivities, HEARTBEAT_MS } from "../activities/index.ts";
import { sweep, sweepStaging } from "../activities/sweep.ts";
import { startReaders } from "../analyzers/readers/pool.ts";
import { reportAlive } from "../catalog/deadlines.ts";
import type { Intake } from "../intake/services.ts";
import type { Lifetime } from "./lifetime.ts";
import type { Settings } from "./settings.ts";

const BUNDLE = fileURLToPath(new URL("../workflows.bundle.js", import.meta.url));

export async function startWorker(
  settings: Settings,
  address: string,
  intake: Intake,
  lifetime: Lifetime,
  logger: Logger,
) {
  const scratch = join(settings.XIXO_DATA_DIR, "scratch");
  await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  await mkdir(scratch);
  const readers = startReaders({ folder: scratch });
  lifetime.onStop(() => readers.close());
  const services = { ...intake, readers, scratch, slotsPerTenant: settings.ANALYSIS_PER_TENANT, logger };

  // Before any timer is heard, so that the time the service was down has been given back by then.
  await reportAlive(intake.catalog);
  lifetime.every(5, () => reportAlive(intake.catalog));

  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger("ERROR", ({ message, meta }) => logger.error(meta, message)),
    telemetryOptions: { logging: { filter: { core: "ERROR", other: "ERROR" }, forward: {} } },
  });
  const connection = await NativeConnection.connect({ address });
  const worker = await Worker.create({
    connection,
    namespace: settings.TEMPORAL_NAMESPACE,
    taskQueue: intake.workflows.taskQueue,
    workflowBundle: { codePath: BUNDLE },
    activities: createActivities(services),
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    maxCachedWorkflows: 500,
    // After a crash, this is how long a workflow's next task waits for the worker that is gone.
    stickyQueueScheduleToStartTimeout: "5s",
  });
  const running = worker.run();
  lifetime.dependOn(running);
  lifetime.onStop(async () => {
    if (worker.getState() === "RUNNING") worker.shutdown();
    await running;
    await connection.close();
  });

  lifetime.every(3, () => sweep(services));
  lifetime.every(10 * 60, () => sweepStaging(services));
}
