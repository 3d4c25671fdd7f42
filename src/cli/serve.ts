import { once } from "node:events";
import { realpath } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import type { Logger } from "pino";
import { createApp } from "../api/app.ts";
import { createLimits } from "../api/rate.ts";
import { MB } from "../analyzers/limits.ts";
import { attachedFolders } from "../catalog/instance.ts";
import { followProgress } from "../catalog/progress.ts";
import { issueCode } from "../catalog/sessions.ts";
import { isIssuedToken, setOwnerToken } from "../catalog/tokens.ts";
import { claimDataFolder, keptSecret, TOKEN_FILE } from "../embedded/data-folder.ts";
import { requireFreePort } from "../embedded/ports.ts";
import { CannotStart } from "../embedded/processes.ts";
import { setEnvironmentBackend } from "../intake/attaching.ts";
import type { Intake } from "../intake/services.ts";
import { createWatcher } from "../intake/watching.ts";
import { banner } from "./banner.ts";
import { recordAddress } from "./client/address.ts";
import { connect, startServers } from "./connect.ts";
import { type Lifetime, runUntilSignalled } from "./lifetime.ts";
import { capsIn } from "./operating.ts";
import type { Settings } from "./settings.ts";
import { startWorker } from "./worker.ts";

/** Runs the API and, unless told not to, a worker, with the servers that they need. */
export const serve = (settings: Settings, { worker }: { worker: boolean }) =>
  runUntilSignalled(settings, (lifetime, _, logger) => startService(settings, worker, lifetime, logger));

/** Runs a worker for a service, on its host or another. */
export const work = (settings: Settings) =>
  runUntilSignalled(settings, (lifetime, _, logger) => startWorkerAlone(settings, lifetime, logger));

function requireOutsideServers({ DATABASE_URL, TEMPORAL_ADDRESS }: Settings): void {
  if (DATABASE_URL && TEMPORAL_ADDRESS) return;
  throw new CannotStart("A service and its separate workers need the same DATABASE_URL and TEMPORAL_ADDRESS.");
}

async function startWorkerAlone(settings: Settings, lifetime: Lifetime, logger: Logger): Promise<void> {
  requireOutsideServers(settings);
  const addresses = await startServers(settings, lifetime);
  const intake = await connect("worker", settings, addresses, lifetime, logger);
  await startWorker(settings, addresses, intake, lifetime, logger);
  void warnOfUnseenFolders(intake, logger);
  console.log("xixo is running as a worker. Ctrl-C stops it.");
}

/** Only a warning, or one tenant's missing folder would keep every worker from starting. */
async function warnOfUnseenFolders({ catalog, resources }: Intake, logger: Logger): Promise<void> {
  for (const folder of await attachedFolders(catalog.asOwner).catch(() => [])) {
    const which = { tenantId: folder.tenant_id, resource: folder.key };
    await resources
      .connect(folder)
      .check(AbortSignal.timeout(10_000))
      .catch(() => logger.warn(which, "this worker cannot see an attached folder; mount it at the same path"));
  }
}

async function startService(settings: Settings, withWorker: boolean, lifetime: Lifetime, logger: Logger) {
  if (!withWorker) requireOutsideServers(settings);
  lifetime.onStop(await claimDataFolder(settings.XIXO_DATA_DIR));
  await requireFreePort(settings.HOST, settings.PORT, "PORT");
  const addresses = await startServers(settings, lifetime);
  const intake = await connect("service", settings, addresses, lifetime, logger);

  if (settings.XIXO_TOKEN && (await isIssuedToken(intake.catalog, settings.XIXO_TOKEN))) {
    throw new CannotStart(
      "XIXO_TOKEN is a client's token, and would replace the owner's. Unset it to start the service.",
    );
  }
  const tokenFile = join(settings.XIXO_DATA_DIR, TOKEN_FILE);
  const { secret, isNew } = await keptSecret(tokenFile, settings.XIXO_TOKEN);
  const { tenantId } = await setOwnerToken(intake.catalog, secret);
  await setEnvironmentBackend(intake, tenantId, settings.backend);

  if (withWorker) await startWorker(settings, addresses, intake, lifetime, logger);
  const watcher = createWatcher(intake, await realpath(settings.XIXO_DATA_DIR));
  lifetime.onStop(watcher.close);
  lifetime.every(0.5, () => watcher.look());
  await startApi(settings, addresses.databaseUrl, intake, lifetime, logger);
  lifetime.onStop(await recordAddress(settings));
  const secrets = settings.XIXO_SHOW_SECRETS && {
    newToken: isNew ? secret : undefined,
    signInCode: await issueCode(intake.catalog, secret),
  };
  console.log(banner({ settings, temporal: addresses.temporal, tokenFile, ...secrets }));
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
