// One Postgres and one Temporal serve every test file. Each file gets a database of its own, and so its own task queue.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Connection } from "@temporalio/client";
import getPort from "get-port";
import { startPostgres } from "../../dist/embedded/postgres.js";
import { startTemporal } from "../../dist/embedded/temporal.js";
import { registerSearchAttributes } from "../../dist/intake/workflows.js";

export default async function startServers() {
  const folder = await mkdtemp(join(tmpdir(), "xixo-servers-"));
  const ports = { port: await getPort(), uiPort: await getPort() };
  const [postgres, temporal] = await Promise.all([
    startPostgres(folder),
    startTemporal({ folder, ...ports, program: process.env.XIXO_TEMPORAL_BIN }),
  ]);
  const connection = await Connection.connect({ address: temporal.address });
  await registerSearchAttributes(connection, "default").finally(() => connection.close());

  Object.assign(process.env, { TEST_POSTGRES: postgres.url, TEST_TEMPORAL: temporal.address });
  Reflect.set(globalThis, "stopServers", async () => {
    if (process.env.RECORD_HISTORIES) await (await import("./record-histories.js")).recordHistories(temporal.address);
    await Promise.all([postgres.stop(), temporal.stop()]);
    await rm(folder, { recursive: true, force: true });
  });
}
