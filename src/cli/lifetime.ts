import type { Worker } from "@temporalio/worker";
import type { Logger } from "pino";
import { CannotStart } from "../embedded/processes.ts";
import { Unreachable } from "../resources/source.ts";
import { startLogging } from "./logging.ts";
import type { Settings } from "./settings.ts";

export type Lifetime = ReturnType<typeof createLifetime>;

/** Whatever has not stopped by then is cut off. Nothing is lost: that is no worse than a crash. */
const STOP_SECONDS = 30;

type Work = (lifetime: Lifetime, signal: AbortSignal, logger: Logger) => Promise<void>;

/** Runs a command until it has ended, failed or been told to stop, and then stops whatever it started. */
async function runCommand(settings: Settings, work: Work, staysUp: boolean): Promise<void> {
  // Every file that xixo or one of its programs makes is its owner's alone.
  process.umask(0o077);
  const logger = startLogging(settings.XIXO_LOG_LEVEL);
  const lifetime = createLifetime(logger);
  const stopping = new AbortController();
  const signalled = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
  const working = work(lifetime, stopping.signal, logger);
  lifetime.dependOn(working);
  try {
    const interrupted = () => Promise.reject(new CannotStart("Stopped before the end."));
    await Promise.race([lifetime.failed, ...(staysUp ? [signalled] : [working, signalled.then(interrupted)])]);
  } catch (error) {
    const isPlain = error instanceof Unreachable || (error instanceof Error && "syscall" in error);
    throw isPlain ? new CannotStart(error.message) : error;
  } finally {
    setTimeout(() => process.exit(1), STOP_SECONDS * 1000).unref();
    stopping.abort();
    await Promise.allSettled([working]);
    await lifetime.stop();
  }
}

export const runUntilSignalled = (settings: Settings, start: Work) => runCommand(settings, start, true);
export const runToEnd = (settings: Settings, work: Work) => runCommand(settings, work, false);

/** Keeps track of what has been started, so that it is stopped in reverse order however the service ends. */
function createLifetime(logger: Logger) {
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

    /** Runs a job now, and again whenever `seconds` have passed since it last ended. `CannotStart` is fatal. */
    every(seconds: number, job: () => Promise<void>) {
      let timer: NodeJS.Timeout | undefined;
      let running: Promise<unknown>;
      function run() {
        running = job()
          .catch((error: unknown) =>
            error instanceof CannotStart ? fail(error) : logger.warn({ err: error }, "a recurring job failed"),
          )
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
