import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import PQueue from "p-queue";
import type { Logger } from "pino";
import { startReaders } from "../analyzers/readers/pool.ts";
import { aloneIn } from "../catalog/alone.ts";
import { instanceId, openCatalog } from "../catalog/database.ts";
import { migrate } from "../catalog/migrate.ts";
import { createVault } from "../catalog/secrets.ts";
import { claimScratch, keptSecret } from "../embedded/data-folder.ts";
import { startPostgres } from "../embedded/postgres.ts";
import { CannotStart, type Server } from "../embedded/processes.ts";
import { startTemporal } from "../embedded/temporal.ts";
import { createOriginals } from "../intake/originals.ts";
import { pageReader } from "../intake/page-reader.ts";
import type { Intake } from "../intake/services.ts";
import { openStaging } from "../intake/staging.ts";
import { createWorkflows, registerSearchAttributes } from "../intake/workflows.ts";
import { createNetwork } from "../net/network.ts";
import { createBrowser } from "../programs/browser.ts";
import { createResources } from "../resources/index.ts";
import type { Lifetime } from "./lifetime.ts";
import type { Settings } from "./settings.ts";
import { stagingBucketFor } from "./staging.ts";

export interface Addresses {
  databaseUrl: string;
  temporal: { address: string; ui?: string };
}

/** Starts whichever of Postgres and Temporal the settings do not name. */
export async function startServers(settings: Settings, lifetime: Lifetime): Promise<Addresses> {
  const { XIXO_DATA_DIR: folder, DATABASE_URL, TEMPORAL_ADDRESS } = settings;
  function keep<S extends Server>(server: S): S {
    lifetime.onStop(() => server.stop());
    lifetime.dependOn(server.failed);
    return server;
  }

  const ports = { port: settings.XIXO_TEMPORAL_PORT, uiPort: settings.XIXO_TEMPORAL_UI_PORT };
  const starting = [
    DATABASE_URL ? Promise.resolve({ url: DATABASE_URL }) : startPostgres(folder).then(keep),
    TEMPORAL_ADDRESS
      ? Promise.resolve({ address: TEMPORAL_ADDRESS })
      : startTemporal({ folder, ...ports, program: settings.XIXO_TEMPORAL_BIN }).then(keep),
  ] as const;
  // If one fails, the other must have started before it can be stopped.
  await Promise.allSettled(starting);
  const [postgres, temporal] = await Promise.all(starting);
  return { databaseUrl: postgres.url, temporal };
}

const unreachable = (server: string) => (error: unknown) => {
  const { message, code } = error as NodeJS.ErrnoException;
  throw new CannotStart(`Cannot use ${server}: ${message || (code ?? "")}`);
};

/** Connects to both servers, and brings them up to date. */
export async function connect(
  settings: Settings,
  addresses: Addresses,
  lifetime: Lifetime,
  logger: Logger,
): Promise<Intake> {
  const { TEMPORAL_NAMESPACE: namespace } = settings;
  const folder = await realpath(settings.XIXO_DATA_DIR);
  const catalog = openCatalog(addresses.databaseUrl);
  lifetime.onStop(() => catalog.asOwner.destroy());
  await migrate(catalog).catch(unreachable("the database"));
  const instance = await instanceId(catalog);

  const { address } = addresses.temporal;
  const ui = settings.XIXO_TEMPORAL_UI_URL ?? addresses.temporal.ui;
  const connection = await Connection.connect({ address }).catch(unreachable(`Temporal at ${address}`));
  lifetime.onStop(() => connection.close());
  await registerSearchAttributes(connection, namespace).catch(unreachable(`Temporal's namespace "${namespace}"`));

  const { scratch, release } = await claimScratch(folder);
  lifetime.onStop(release);
  const readers = startReaders({ folder: scratch });
  lifetime.onStop(() => readers.close());

  const resources = createResources({
    dataDir: folder,
    alone: aloneIn(catalog),
    vault: createVault(settings.XIXO_SECRET_KEY ?? (await keptSecret(join(folder, "secret.key"))).secret),
    network: createNetwork({
      allowPrivate: settings.XIXO_ALLOW_PRIVATE_FETCH,
      privateOrigins: settings.XIXO_PRIVATE_ORIGINS,
    }),
    s3Network: createNetwork({
      allowPrivate: settings.XIXO_ALLOW_PRIVATE_FETCH,
      privateOrigins: [...settings.XIXO_PRIVATE_ORIGINS, ...settings.XIXO_S3_ORIGINS],
    }),
    webTools: { browser: createBrowser({ program: settings.XIXO_CHROMIUM }), textOf: pageReader({ readers, scratch }) },
  });
  lifetime.onStop(resources.close);

  const bucket = settings.stagingBucket && stagingBucketFor(settings.stagingBucket, instance);
  await bucket?.check().catch(unreachable("the staging bucket"));

  return {
    ...{ catalog, resources, readers, scratch },
    staging: await openStaging(join(folder, "staging", instance), bucket),
    originals: createOriginals({ resources, scratch }),
    workflows: createWorkflows({ client: new Client({ connection, namespace }), instance, ui, logger }),
    placements: new PQueue({ concurrency: 6 }),
    queueSeconds: settings.XIXO_RUN_DEADLINE_HOURS * 3600,
    edgeSeconds: settings.XIXO_EDGE_WAIT_SECONDS,
    slotsPerTenant: settings.ANALYSIS_PER_TENANT,
    filesystemRoots: settings.XIXO_FILESYSTEM_ROOTS,
  };
}
