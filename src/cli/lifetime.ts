import type { Worker } from "@temporalio/worker";
import type { Logger } from "pino";

export type Lifetime = ReturnType<typeof createLifetime>;

/** Keeps track of what has been started, so that it is stopped in reverse order however the service ends. */
export function createLifetime(logger: Logger) {
  const stops: (() => unknown)[] = [];
  let fail: (error: unknown) => void = () => undefined;
  const failed = new Promise<never>((_, reject) => (fail = reject));
  failed.catch(() => undefined);

  return {
    /** Rejects when a part that the service cannot do without has failed. */
    failed,
    dependOn: (part: Promise<unknown>) => void part.catch(fail),
    onStop: (stop: () => unknown) => void stops.push(stop),

    /** Runs a worker that the service cannot do without, and returns the function that stops it. */
    run(worker: Worker) {
      const running = worker.run();
      running.catch(fail);
      return async () => {
        if (worker.getState() === "RUNNING") worker.shutdown();
        await running;
      };
    },

    /** Runs a job now, and again whenever `seconds` have passed since it last ended. */
    every(seconds: number, job: () => Promise<void>) {
      let timer: NodeJS.Timeout | undefined;
      let running: Promise<unknown>;
      function run() {
        running = job()
          .catch((error: unknown) => logger.warn({ err: error }, "a recurring job failed"))
          .then(() => (timer = setTimeout(run, seconds * 1000)));
      }
      run();
      stops.push(() => running.then(() => clearTimeout(timer)));
    },

    async stop() {
      for (const stop of stops.splice(0).reverse()) {
        try {
          await stop();
        } catch (error) {
          logger.warn({ err: error }, "something did not stop cleanly");
        }
      }
    },
  };
}
