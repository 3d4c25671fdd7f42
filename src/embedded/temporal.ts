import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Connection } from "@temporalio/client";
import proto from "@temporalio/proto";
import { execa } from "execa";
import { parse } from "yaml";
import { requireFreePort } from "./ports.ts";
import { CannotStart, type Server, startServer, stopLeftover } from "./processes.ts";
import { findTemporal } from "./setup/temporal.ts";

const HOST = "127.0.0.1";
const RETENTION_SECONDS = 30 * 24 * 60 * 60;
const DYNAMIC_CONFIG = new URL("../../temporal/dynamic-config.yaml", import.meta.url);
/** From July 2026 on, the Web UI fetches Temporal's news with the cluster's id. Earlier releases refuse the flag. */
const NO_NEWS = "--ui-disable-news-fetch";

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

  const help = await execa(program, ["server", "start-dev", "--help"], { reject: false });
  const address = `${HOST}:${port}`;
  const server = await startServer({
    name: "Temporal",
    folder,
    command: [
      ...[program, "server", "start-dev", "--log-level=error", `--ip=${HOST}`, `--port=${port}`, `--ui-port=${uiPort}`],
      ...[`--db-filename=${join(folder, "temporal.db")}`, "--sqlite-pragma=journal_mode=WAL"],
      ...(await dynamicConfigFlags()),
      ...(help.stdout.includes(NO_NEWS) ? [NO_NEWS] : []),
    ],
    stopSignal: "SIGTERM",
    spawn: { env: { PATH: process.env.PATH, HOME: folder, GOGC: "400" } },
    ready: () => keepHistories(address),
  });
  return { ...server, address, ui: `http://${HOST}:${uiPort}` };
}

/** This server reads no such file, and takes each value as a flag. */
async function dynamicConfigFlags(): Promise<string[]> {
  const config = parse(await readFile(DYNAMIC_CONFIG, "utf8")) as Record<string, [{ value: unknown }]>;
  return Object.entries(config).map(([key, [{ value }]]) => `--dynamic-config-value=${key}=${JSON.stringify(value)}`);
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
