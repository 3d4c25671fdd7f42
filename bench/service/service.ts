import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import getPort from "get-port";
import { connect } from "../../src/cli/client/api.ts";
import type { Bench } from "../row.ts";
import { timed, until } from "../timing.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export type Service = Awaited<ReturnType<typeof startService>>;

interface Options {
  /** The checkout to run. */
  root?: string;
  settings?: Record<string, string>;
}

/** Runs `work` against a new, empty service at its default settings. */
export async function withService<Result>(
  { scratch }: Bench,
  work: (service: Service) => Promise<Result>,
  options: Options = {},
): Promise<Result> {
  const folder = await mkdtemp(join(scratch, "data-"));
  const service = await startService(folder, options);
  try {
    return await work(service);
  } finally {
    await service.stop();
    await rm(folder, { recursive: true });
  }
}

async function startService(folder: string, { root = ROOT, settings }: Options) {
  const main = join(root, "dist/cli/main.js");
  const [PORT, XIXO_TEMPORAL_PORT, XIXO_TEMPORAL_UI_PORT] = [await getPort(), await getPort(), await getPort()].map(
    String,
  );
  const address = { url: `http://127.0.0.1:${PORT}`, token: randomUUID() };
  const { PATH, HOME, XIXO_TEMPORAL_BIN } = process.env;
  const env = {
    ...{ PATH, HOME, XIXO_TEMPORAL_BIN, PORT, XIXO_TEMPORAL_PORT, XIXO_TEMPORAL_UI_PORT },
    ...{ XIXO_DATA_DIR: folder, XIXO_TOKEN: address.token, ...settings },
  };

  async function launch() {
    // tini adopts the programs of a reader that is killed, so that their CPU time is still counted. It also stops the
    // service if the benchmark dies.
    const command = ["-s", "-p", "SIGTERM", "--", process.execPath, main, "serve"];
    const child = spawn("tini", command, { env, stdio: ["ignore", "pipe", "inherit"] });
    const exited = once(child, "exit");
    const ms = await timed(async () => {
      await Promise.race([once(child.stdout, "data"), exited]);
      await until(async () => {
        if (child.exitCode !== null) throw new Error("The service did not start.");
        return fetch(`${address.url}/up`).then(
          ({ ok }) => ok,
          () => false,
        );
      });
    });
    return { child, exited, ms };
  }
  let running = await launch();
  const kept = async (name: string) => (await readFile(join(folder, name), "utf8")).trim();

  return {
    ...address,
    api: await connect(address),
    temporalAddress: `127.0.0.1:${XIXO_TEMPORAL_PORT}`,
    firstStartMs: running.ms,
    pid: () => running.child.pid ?? NaN,
    cli: (...args: string[]) => execa(process.execPath, [main, ...args], { env, extendEnv: false }),
    /** As the tables' owner. */
    async databaseUrl() {
      const port = (await kept("postgres/postmaster.pid")).split("\n")[3];
      return `postgres://xixo:${await kept("postgres.password")}@127.0.0.1:${port}/postgres`;
    },
    async stop() {
      running.child.kill();
      await running.exited;
    },
    /** Gives the time until it takes uploads. */
    start: async () => (running = await launch()).ms,
  };
}
