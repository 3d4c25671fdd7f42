import { join } from "node:path";
import { Connection } from "@temporalio/client";
import proto from "@temporalio/proto";
import { requireFreePort } from "./ports.ts";
import { CannotStart, type Server, startServer, stopLeftover } from "./processes.ts";
import { findTemporal } from "./setup/temporal.ts";

const HOST = "127.0.0.1";
const RETENTION_SECONDS = 30 * 24 * 60 * 60;

/** With one partition, a backlog runs in exact priority order and tenants take turns within a priority. */
const DYNAMIC_CONFIG = {
  "matching.priorityLevels": 32,
  "matching.enableFairness": true,
  "matching.numTaskqueueReadPartitions": 1,
  "matching.numTaskqueueWritePartitions": 1,
};

interface TemporalOptions {
  folder: string;
  port: number;
  uiPort: number;
  program?: string;
}

/** Runs a Temporal server with its Web UI on loopback, keeping its histories in the data folder. */
export async function startTemporal(options: TemporalOptions): Promise<Server & { address: string; ui: string }> {
  const { folder, port, uiPort } = options;
  const program = findTemporal(options.program);
  if (!program) throw new CannotStart("Temporal's CLI was not found. Put it on PATH, or set XIXO_TEMPORAL_BIN.");

  await stopLeftover("Temporal", folder, "SIGTERM");
  await requireFreePort(HOST, port, "XIXO_TEMPORAL_PORT");
  await requireFreePort(HOST, uiPort, "XIXO_TEMPORAL_UI_PORT");

  const address = `${HOST}:${port}`;
  const server = await startServer({
    name: "Temporal",
    folder,
    command: [
      ...[program, "server", "start-dev", "--log-level=error", `--ip=${HOST}`, `--port=${port}`, `--ui-port=${uiPort}`],
      ...[`--db-filename=${join(folder, "temporal.db")}`, "--sqlite-pragma=journal_mode=WAL"],
      ...Object.entries(DYNAMIC_CONFIG).map(([key, value]) => `--dynamic-config-value=${key}=${String(value)}`),
    ],
    stopSignal: "SIGTERM",
    spawn: { env: { PATH: process.env.PATH, HOME: folder, GOGC: "400", TEMPORAL_VERSION_CHECK_DISABLED: "1" } },
    ready: () => keepHistories(address),
  });
  return { ...server, address, ui: `http://${HOST}:${uiPort}` };
}

/** The server's own default is a day. Succeeding at this also shows that it is ready. */
async function keepHistories(address: string): Promise<boolean> {
  const connection = Connection.lazy({ address, interceptors: [] });
  try {
    const config = {
      workflowExecutionRetentionTtl: proto.google.protobuf.Duration.fromObject({ seconds: RETENTION_SECONDS }),
    };
    await connection.workflowService.updateNamespace({ namespace: "default", config });
    return true;
  } catch {
    return false;
  } finally {
    await connection.close();
  }
}
