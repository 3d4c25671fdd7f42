// Temporal bounds concurrency only for each worker. So one worker at a time serves a model machine's task queue: the
// one whose process holds that machine's lock in Postgres.
import { type NativeConnection, Worker, type WorkerOptions } from "@temporalio/worker";
import { createErrandActivities } from "../activities/index.ts";
import type { Services } from "../activities/services.ts";
import { openSessionLocks } from "../catalog/session-locks.ts";
import { machinesInUse } from "../catalog/unfinished.ts";
import { machineOf } from "../models/backends.ts";
import { allBackends } from "../models/lanes.ts";
import type { Lifetime } from "./lifetime.ts";

type Options = Omit<WorkerOptions, "taskQueue"> & { connection: NativeConnection };

const LOOK_SECONDS = 1;

export function serveMachines(services: Services, databaseUrl: string, options: Options, lifetime: Lifetime): void {
  const served = new Map<string, { slots: number; stop: () => Promise<void> }>();
  async function stop(machine: string) {
    const worker = served.get(machine);
    served.delete(machine);
    await worker?.stop();
  }
  const stopAll = () => Promise.all([...served.keys()].map(stop));
  const locks = openSessionLocks(databaseUrl, () => void stopAll());
  lifetime.onStop(() => stopAll().then(locks.close));

  async function start(machine: string, slots: number) {
    const taskQueue = services.workflows.queueOf(machine);
    const activities = createErrandActivities(services, slots);
    // One more task waits at hand. Fetching each only when a call had ended left a busy host's model idle a fifth of the time.
    const worker = await Worker.create({
      ...options,
      taskQueue,
      activities,
      maxConcurrentActivityTaskExecutions: slots + 1,
    });
    served.set(machine, { slots, stop: lifetime.run(worker) });
  }

  lifetime.every(LOOK_SECONDS, async () => {
    const wanted = await slotsByMachine(services);
    for (const [machine, { slots }] of served) if (wanted.get(machine) !== slots) await stop(machine);
    for (const [machine, slots] of wanted) {
      if (!served.has(machine) && (await locks.take(`machine ${machine}`))) await start(machine, slots);
    }
  });
}

/** Where tenants give one machine different concurrencies, the lowest holds. */
async function slotsByMachine({ catalog }: Services): Promise<Map<string, number>> {
  const backends = (await allBackends(catalog.asOwner)).sort((a, b) => b.concurrency - a.concurrency);
  return new Map([
    ...(await machinesInUse(catalog)).map((machine) => [machine, 1] as const),
    ...backends.map((settings) => [machineOf(settings), settings.concurrency] as const),
  ]);
}
