// Runs the built service as users do, in a process of its own.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, beforeAll } from "@jest/globals";
import { Client, Connection } from "@temporalio/client";
import getPort from "get-port";

import pg from "pg";
import { clientFor } from "./client.ts";

export async function until(holds) {
  const giveUp = Date.now() + 60_000;
  while (!(await holds())) {
    if (Date.now() > giveUp) throw new Error(`This never came true: ${holds}`);
    await setTimeout(100);
  }
}

export function runXixo(env, args = ["serve"]) {
  const { PATH, HOME, XIXO_TEMPORAL_BIN } = process.env;
  const child = spawn(process.execPath, ["dist/cli/main.js", ...args], {
    env: { PATH, HOME, XIXO_TEMPORAL_BIN, ...env },
  });
  const run = { child, stdout: "", stderr: "", exited: once(child, "close").then(([code]) => code), ready, stop };
  child.stdout.on("data", (chunk) => (run.stdout += chunk));
  child.stderr.on("data", (chunk) => (run.stderr += chunk));

  async function ready() {
    await until(() => run.stdout.includes("xixo is running") || child.exitCode !== null);
    if (child.exitCode !== null) throw new Error(run.stderr);
  }
  function stop(signal?) {
    child.kill(signal);
    return run.exited;
  }
  return run;
}

/** Runs a command that ends by itself, and gives its exit code and all that it said. */
export async function runToEnd(env, ...args) {
  const run = runXixo(env, args);
  return [await run.exited, run.stdout + run.stderr];
}

export async function query(url, text, values?) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

/** A service for one test file, on the shared servers. The file fails if the service logged an error. */
export function useService(settings = {}, flags = Array.of<string>()) {
  const folder = mkdtempSync(join(tmpdir(), "xixo-service-"));
  const database = `test_${randomUUID().slice(0, 8)}`;
  const { TEST_POSTGRES = "", TEST_TEMPORAL } = process.env;
  const DATABASE_URL = TEST_POSTGRES.replace(/\w+$/, database);
  const connection = Connection.lazy({ address: TEST_TEMPORAL });
  const roots = mkdtempSync(join(tmpdir(), "xixo-roots-"));
  const runs = Array.of<ReturnType<typeof runXixo>>();
  const servers = { DATABASE_URL, TEMPORAL_ADDRESS: TEST_TEMPORAL };
  let PORT;

  const service = {
    folder,
    databaseUrl: DATABASE_URL,
    owner: clientFor("", ""),
    temporal: new Client({ connection }),
    sql: (text, ...values) => query(DATABASE_URL, text, values),
    log: () => runs.map(({ stdout, stderr }) => stdout + stderr).join(""),
    stop: (signal?) => runs[0].stop(signal),
    /** What every process of this service has in its environment. */
    environment: () => ({ XIXO_DATA_DIR: folder, ...servers, ...settings }),
    async start(changes = {}) {
      const own = { PORT, XIXO_TOKEN: "owner", XIXO_FILESYSTEM_ROOTS: roots };
      runs.unshift(runXixo({ ...own, ...service.environment(), ...changes }, ["serve", ...flags]));
      await runs[0].ready();
    },
    /** One more process on the same database. */
    async startWorker(changes = {}) {
      const worker = runXixo({ ...service.environment(), ...changes }, ["worker"]);
      runs.push(worker);
      await worker.ready();
      return worker;
    },
    /** A new tenant's client, with the folder of its `files` store and one that it may attach. */
    async tenant() {
      const { key, token } = await service.owner.post("/tenants", { key: randomUUID() });
      const [{ id }] = await service.sql("select id from tenants where key = $1", key);
      const folders = { files: join(folder, "stores", id, "files"), home: join(roots, key) };
      await mkdir(folders.home);
      return { ...clientFor(service.owner.url, token), id, key, ...folders };
    },
  };

  beforeAll(async () => {
    PORT = await getPort();
    service.owner = clientFor(`http://127.0.0.1:${PORT}`, "owner");
    await query(TEST_POSTGRES, `create database ${database}`);
    await service.start();
  });
  afterAll(async () => {
    await Promise.all([...runs.map((run) => run.stop()), connection.close()]);
    for (const made of [folder, roots]) await rm(made, { recursive: true, force: true });
    const errors = runs.flatMap(({ stderr }) => stderr.match(/.*"level":[56]0.*/g) ?? []);
    if (errors.length > 0) throw new Error(errors.join("\n"));
  });
  return service;
}
