import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import PQueue from "p-queue";
import type { Logger } from "pino";
import { sweepStaging } from "../activities/sweep.ts";
import { startReaders } from "../analyzers/readers/pool.ts";
import { aloneIn } from "../catalog/alone.ts";
import { isBackingUp, postgresMajor } from "../catalog/backups.ts";
import { type Catalog, openCatalog } from "../catalog/database.ts";
import { getInstance } from "../catalog/instance.ts";
import { migrate, pendingMigrations } from "../catalog/migrate.ts";
import { adoptNamespace } from "../catalog/restoring.ts";
import { createVault } from "../catalog/secrets.ts";
import { claimScratch } from "../embedded/data-folder.ts";
import { startPostgres } from "../embedded/postgres.ts";
import { CannotStart, type Server } from "../embedded/processes.ts";
import { startTemporal } from "../embedded/temporal.ts";
import { createOriginals } from "../intake/originals.ts";
import { pageReader } from "../intake/page-reader.ts";
import type { Intake } from "../intake/services.ts";
import { createStaging } from "../intake/staging.ts";
import { createWorkflows } from "../intake/workflows.ts";
import { createNetwork } from "../net/network.ts";
import { createBrowser } from "../programs/browser.ts";
import { createResources } from "../resources/index.ts";
import { claimInstance, joinInstance, requireUnchanged } from "./agreement.ts";
import { areasOf, stagingFolderOf } from "./areas.ts";
import type { Lifetime } from "./lifetime.ts";
import type { Settings } from "./settings.ts";
import { namespaceIdOf, prepareNamespace } from "./temporal.ts";

export interface Addresses {
  databaseUrl: string;
  temporal: { address: string; ui?: string };
}

function keep<S extends Server>(lifetime: Lifetime, server: S): S {
  lifetime.onStop(() => server.stop());
  lifetime.dependOn(server.failed);
  return server;
}

/** Starts Postgres unless the settings name one, and returns its address. */
export const startDatabase = async ({ DATABASE_URL, XIXO_DATA_DIR }: Settings, lifetime: Lifetime) =>
  DATABASE_URL ?? keep(lifetime, await startPostgres(XIXO_DATA_DIR)).url;

/** Starts whichever of Postgres and Temporal the settings do not name. */
export async function startServers(settings: Settings, lifetime: Lifetime): Promise<Addresses> {
  const { XIXO_DATA_DIR: folder, TEMPORAL_ADDRESS, XIXO_TEMPORAL_BIN: program } = settings;
  const ports = { port: settings.XIXO_TEMPORAL_PORT, uiPort: settings.XIXO_TEMPORAL_UI_PORT };
  const starting = [
    startDatabase(settings, lifetime),
    TEMPORAL_ADDRESS
      ? Promise.resolve({ address: TEMPORAL_ADDRESS })
      : startTemporal({ folder, ...ports, program }).then((server) => keep(lifetime, server)),
  ] as const;
  // If one fails, the other must have started before it can be stopped.
  await Promise.allSettled(starting);
  const [databaseUrl, temporal] = await Promise.all(starting);
  return { databaseUrl, temporal };
}

const unreachable = (server: string) => (error: unknown) => {
  if (error instanceof CannotStart) throw error;
  // Temporal's client says only that it failed, and keeps the reason as the cause.
  const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  throw new CannotStart(`Cannot use ${server}: ${message || (code ?? "")}`);
};

export async function connectToDatabase(url: string, lifetime: Lifetime): Promise<Catalog> {
  const catalog = openCatalog(url);
  lifetime.onStop(() => catalog.asOwner.destroy());
  await postgresMajor(catalog).catch(unreachable("the database"));
  return catalog;
}

async function connectToTemporal(settings: Settings, address: string, lifetime: Lifetime) {
  const { TEMPORAL_NAMESPACE: namespace, temporalAccess } = settings;
  const connection = await Connection.connect({ address, ...temporalAccess }).catch(
    unreachable(`Temporal at ${address}`),
  );
  lifetime.onStop(() => connection.close());
  const client = new Client({ connection, namespace });
  const unusable = unreachable(`Temporal's namespace "${namespace}"`);
  const namespaceId = await namespaceIdOf(client).catch(unusable);
  await prepareNamespace(client, connection).catch(unusable);
  return { client, namespaceId };
}

/** Only the service migrates, so that a worker of a newer release cannot stop all the others. */
async function requireMigrated(catalog: Catalog): Promise<void> {
  const pending = await pendingMigrations(catalog);
  if (pending.length === 0 && (await getInstance(catalog.asOwner)).key_check) return;
  throw new CannotStart("No service of this release has used the database yet. Start `xixo serve` first.");
}

/** Connects to both servers. The service brings them up to date, and a worker checks that it agrees with the service. */
export async function connect(
  role: "service" | "worker",
  settings: Settings,
  addresses: Addresses,
  lifetime: Lifetime,
  logger: Logger,
): Promise<Intake> {
  const catalog = await connectToDatabase(addresses.databaseUrl, lifetime);
  await (role === "service" ? migrate(catalog) : requireMigrated(catalog)).catch(unreachable("the database"));
  const found = await getInstance(catalog.asOwner);
  const { client, namespaceId } = await connectToTemporal(settings, addresses.temporal.address, lifetime);

  const { folder, scratch, release } = await claimScratch(settings.XIXO_DATA_DIR).catch(unreachable("the data folder"));
  lifetime.onStop(release);
  const areas = areasOf(settings, folder);
  for (const { top, where } of Object.values(areas)) await top.check().catch(unreachable(where));
  const staging = createStaging({
    folder: join(folder, stagingFolderOf(found.id)),
    bucket: areas.staging.inBucket?.(stagingFolderOf(found.id)),
    isBackingUp: () => isBackingUp(catalog),
  });
  const { key, instance } = await (role === "service"
    ? claimInstance({ settings, catalog, areas, scratch, moveStaged: () => staging.moveAllToBucket() })
    : joinInstance(settings, found, areas));
  if (role === "service") await adoptNamespace(catalog, namespaceId);
  else if (instance.namespace_id !== namespaceId) {
    throw new CannotStart(
      "The service uses another Temporal namespace. Set TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE as it has them.",
    );
  }
  await staging.open();
  lifetime.every(5, () => requireUnchanged(catalog, instance));
  // In every process, since files on their way to a bucket pass through its own folder.
  lifetime.every(10 * 60, () => sweepStaging({ catalog, staging }));

  const readers = startReaders({ folder: scratch });
  lifetime.onStop(() => readers.close());

  const resources = createResources({
    dataDir: folder,
    alone: aloneIn(catalog),
    vault: createVault(key),
    ownBucket: areas.stores.inBucket,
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

  const ui = settings.XIXO_TEMPORAL_UI_URL ?? addresses.temporal.ui;
  return {
    ...{ catalog, resources, readers, scratch, staging },
    originals: createOriginals({ resources, scratch }),
    workflows: createWorkflows({ client, catalog, instance: instance.id, ui, logger }),
    placements: new PQueue({ concurrency: 6 }),
    queueSeconds: settings.XIXO_RUN_DEADLINE_HOURS * 3600,
    edgeSeconds: settings.XIXO_EDGE_WAIT_SECONDS,
    slotsPerTenant: settings.ANALYSIS_PER_TENANT,
    filesystemRoots: settings.XIXO_FILESYSTEM_ROOTS,
  };
}
