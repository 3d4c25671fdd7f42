// The production shape as plain processes, each of which can be killed with -9 and is then started again.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import getPort from "get-port";
import { startPostgres } from "../../src/embedded/postgres.ts";
import { startTemporal } from "../../src/embedded/temporal.ts";
import { clientFor } from "../support/client.ts";
import { query, runXixo } from "../support/service.ts";

export const PARTS = ["worker", "api", "temporal", "postgres"];

export async function startStack(folder) {
  const [PORT, postgresPort, port, uiPort] = await Promise.all(PARTS.map(() => getPort()));
  const data = join(folder, "data");
  const env = { PORT, XIXO_DATA_DIR: data, XIXO_TOKEN: "owner", XIXO_ALLOW_PRIVATE_FETCH: "1", DATABASE_URL: "" };
  const runs = Array.of<ReturnType<typeof runXixo>>();

  async function server(name, starting) {
    const started = await starting;
    const pid = parseInt(await readFile(join(folder, `${name}.pid`), "utf8"));
    const ended = started.failed.catch(() => undefined);
    async function kill() {
      // Postgres has a process for each connection, and a crash of its host takes them all.
      const children = (await execa("pgrep", ["-P", String(pid)], { reject: false })).stdout.match(/\d+/g) ?? [];
      await execa("sh", ["-c", 'kill -9 "$@"', "kill", String(pid), ...children], { reject: false });
      await ended;
    }
    return { ...started, kill };
  }

  async function xixo(...args) {
    const run = runXixo({ ...env, TEMPORAL_ADDRESS: `127.0.0.1:${port}` }, args);
    runs.push(run);
    await run.ready();
    return { stop: run.stop, kill: () => run.stop("SIGKILL") };
  }

  const starters = {
    postgres: () => server("postgres", startPostgres(folder, postgresPort)),
    temporal: () => server("temporal", startTemporal({ folder, port, uiPort, program: process.env.XIXO_TEMPORAL_BIN })),
    api: () => xixo("serve", "--no-worker"),
    worker: () => xixo("worker"),
  };
  const [postgres, temporal] = await Promise.all([starters.postgres(), starters.temporal()]);
  env.DATABASE_URL = postgres.url;
  const parts = { postgres, temporal, api: await starters.api(), worker: await starters.worker() };

  return {
    data,
    temporalAddress: temporal.address,
    api: clientFor(`http://127.0.0.1:${PORT}`, "owner"),
    sql: (text, ...values) => query(env.DATABASE_URL, text, values),
    log: () => runs.map(({ stderr }) => stderr).join(""),
    /** The processes of xixo's that ended by themselves. */
    crashes: () => runs.filter(({ child }) => child.exitCode).map(({ stderr }) => stderr.slice(-2000)),

    async crash(name, downMs) {
      await parts[name].kill();
      await sleep(downMs);
      parts[name] = await starters[name]();
    },
    async restart(name) {
      await parts[name].stop();
      parts[name] = await starters[name]();
    },
    async stop() {
      for (const name of PARTS) await parts[name].stop();
    },
  };
}
