import { once } from "node:events";
import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import type { Logger } from "pino";
import { createApp } from "../api/app.ts";
import { createLimits } from "../api/rate.ts";
import { MB } from "../analyzers/limits.ts";
import { followProgress } from "../catalog/progress.ts";
import { setOwnerToken } from "../catalog/tokens.ts";
import { claimDataFolder, keptSecret } from "../embedded/data-folder.ts";
import { requireFreePort } from "../embedded/ports.ts";
import { CannotStart } from "../embedded/processes.ts";
import { setEnvironmentBackend } from "../intake/attaching.ts";
import type { Intake } from "../intake/services.ts";
import { createWatcher } from "../intake/watching.ts";
import { banner } from "./banner.ts";
import { connect, startServers } from "./connect.ts";
import { createLifetime, type Lifetime } from "./lifetime.ts";
import { startLogging } from "./logging.ts";
import { capsIn } from "./operating.ts";
import type { Settings } from "./settings.ts";
import { startWorker } from "./worker.ts";

/** Whatever has not stopped by then is cut off. Nothing is lost: that is no worse than a crash. */
const STOP_SECONDS = 30;

type Start = (settings: Settings, lifetime: Lifetime, logger: Logger) => Promise<void>;

/** Runs the API and a worker, with the servers that they need. */
export const serve = (settings: Settings) => runUntilSignalled(settings, startService);

/** Runs one more worker beside a service. */
export const work = (settings: Settings) => runUntilSignalled(settings, startWorkerAlone);

async function runUntilSignalled(settings: Settings, start: Start): Promise<void> {
  const logger = startLogging(settings.XIXO_LOG_LEVEL);
  const lifetime = createLifetime(logger);
  const signalled = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
  const starting = start(settings, lifetime, logger);
  lifetime.dependOn(starting);
  try {
    await Promise.race([signalled, lifetime.failed]);
  } finally {
    setTimeout(() => process.exit(1), STOP_SECONDS * 1000).unref();
    await Promise.allSettled([starting]);
    await lifetime.stop();
  }
}

async function startWorkerAlone(settings: Settings, lifetime: Lifetime, logger: Logger): Promise<void> {
  if (!settings.DATABASE_URL || !settings.TEMPORAL_ADDRESS || !existsSync(join(settings.XIXO_DATA_DIR, "staging"))) {
    throw new CannotStart("A worker needs the service's DATABASE_URL, TEMPORAL_ADDRESS and XIXO_DATA_DIR.");
  }
  const addresses = await startServers(settings, lifetime);
  await startWorker(settings, addresses, await connect(settings, addresses, lifetime, logger), lifetime, logger);
  console.log("xixo is running as a worker. Ctrl-C stops it.");
}

async function startService(settings: Settings, lifetime: Lifetime, logger: Logger): Promise<void> {
  lifetime.onStop(await claimDataFolder(settings.XIXO_DATA_DIR));
  await requireFreePort(settings.HOST, settings.PORT, "PORT");
  const addresses = await startServers(settings, lifetime);
  const intake = await connect(settings, addresses, lifetime, logger);

  const tokenFile = join(settings.XIXO_DATA_DIR, "token");
  const { secret, isNew } = await keptSecret(tokenFile, settings.XIXO_TOKEN);
  const { tenantId } = await setOwnerToken(intake.catalog, secret);
  await setEnvironmentBackend(intake, tenantId, settings.backend);

  await startWorker(settings, addresses, intake, lifetime, logger);
  const watcher = createWatcher(intake, await realpath(settings.XIXO_DATA_DIR));
  lifetime.onStop(watcher.close);
  lifetime.every(0.5, () => watcher.look());
  await startApi(settings, addresses.databaseUrl, intake, lifetime, logger);
  console.log(banner({ settings, temporal: addresses.temporal, tokenFile, newToken: isNew ? secret : undefined }));
}

async function startApi(settings: Settings, databaseUrl: string, intake: Intake, lifetime: Lifetime, logger: Logger) {
  const progress = await followProgress(databaseUrl);
  lifetime.onStop(() => progress.close());
  const maxUploadBytes = Math.floor(settings.XIXO_MAX_UPLOAD_MB * MB);

  // A large upload takes as long as it takes. Only a connection that has gone quiet is dropped.
  const server = createServer(
    { requestTimeout: 0, headersTimeout: 60_000 },
    createApp({ ...intake, progress, maxUploadBytes, logger, limits: createLimits(capsIn(settings)) }),
  );
  server.setTimeout(6 * 60 * 1000);
  await once(server.listen(settings.PORT, settings.HOST), "listening");
  lifetime.onStop(async () => {
    const cutOff = setTimeout(() => server.closeAllConnections(), 1000);
    await once(server.close(), "close");
    clearTimeout(cutOff);
  });
}
