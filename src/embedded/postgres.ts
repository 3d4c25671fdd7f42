import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import getPort from "get-port";
import pg from "pg";
import { keptSecret } from "./data-folder.ts";
import { postgresInstallations } from "./postgres-programs.ts";
import { CannotStart, recordedProcess, type Server, startServer, stopLeftover } from "./processes.ts";

interface Account {
  uid: number;
  gid: number;
}

const clusterIn = (folder: string) => join(folder, "postgres");
const passwordIn = async (folder: string) => (await keptSecret(join(folder, "postgres.password"))).secret;
const urlOf = (password: string, port: number | string) => `postgres://xixo:${password}@127.0.0.1:${port}/postgres`;

export const hasCluster = (folder: string) => existsSync(clusterIn(folder));

/** The address of the Postgres that another process runs on a data folder, if one does. */
export async function runningPostgres(folder: string): Promise<string | undefined> {
  if (!(await recordedProcess(join(folder, "postgres.pid")))) return undefined;
  const [, , , port = ""] = (await readFile(join(clusterIn(folder), "postmaster.pid"), "utf8")).split("\n");
  return urlOf(await passwordIn(folder), port);
}

/** Runs the machine's Postgres on a cluster of xixo's own in the data folder, on loopback and behind a password. */
export async function startPostgres(folder: string, onPort?: number): Promise<Server & { url: string }> {
  await stopLeftover("Postgres", folder, "SIGINT");
  const cluster = clusterIn(folder);
  const account = await unprivilegedAccount();
  const bin = await programsFor(cluster);
  const password = await passwordIn(folder);
  if (!hasCluster(folder)) await createCluster({ bin, cluster, password, account });
  await handOver(cluster, account);

  const port = onPort ?? (await getPort({ host: "127.0.0.1" }));
  const url = urlOf(password, port);
  const { data, shell, options } = enter(cluster, account);
  // A sync adds thousands of rows in seconds. Planned on the old statistics, each look-up scans all of a tenant's.
  const tuning = ["-c", "jit=off", "-c", "autovacuum_naptime=2", "-c", "log_error_verbosity=terse"];
  const settings = ["-h", "127.0.0.1", "-p", String(port), "-k", "", ...tuning];
  // Its last holder is known to have ended, but Postgres would take a new process with the same id for it.
  await rm(join(cluster, "postmaster.pid"), { force: true });
  const server = await startServer({
    name: "Postgres",
    folder,
    command: ["sh", ...shell, join(bin, "postgres"), "-D", data, ...settings],
    stopSignal: "SIGINT",
    spawn: options,
    ready: () => answers(url),
  });
  return { ...server, url };
}

async function programsFor(cluster: string): Promise<string> {
  const madeBy = Number(await readFile(join(cluster, "PG_VERSION"), "utf8").catch(() => ""));
  const found = postgresInstallations().find(({ major }) => !madeBy || major === madeBy);
  if (found) return found.bin;
  throw new CannotStart(
    madeBy
      ? `The database in ${cluster} needs Postgres ${madeBy}. Install that version, or upgrade it with pg_upgrade.`
      : "Postgres is not installed. Run `npm run setup`, or set DATABASE_URL.",
  );
}

async function createCluster(input: { bin: string; cluster: string; password: string; account?: Account }) {
  const draft = `${input.cluster}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  await writeFile(join(draft, "password"), input.password);
  await handOver(draft, input.account);
  const { data, shell, options } = enter(draft, input.account);
  const settings = ["--username=xixo", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"];
  await execa(
    "sh",
    [...shell, join(input.bin, "initdb"), ...settings, `--pwfile=${data}/password`, `${data}/data`],
    options,
  );
  await rename(join(draft, "data"), input.cluster);
  await rm(draft, { recursive: true });
}

/** Postgres refuses to run as root. */
async function unprivilegedAccount(): Promise<Account | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  const user = (await execa("id", ["postgres"], { reject: false })).failed ? "nobody" : "postgres";
  const id = async (flag: string) => Number((await execa("id", [flag, user])).stdout);
  return { uid: await id("-u"), gid: await id("-g") };
}

async function handOver(folder: string, account?: Account): Promise<void> {
  if (account && (await stat(folder)).uid !== account.uid) {
    await execa("chown", ["-R", `${account.uid}:${account.gid}`, folder]);
  }
}

/**
 * How to run a Postgres program on a folder. Root's data folder is closed to the account that Postgres runs under, so
 * it gets the folder already open and reaches it through /proc, which asks for no right to the folders above.
 */
function enter(folder: string, account?: Account) {
  return {
    data: account && process.platform === "linux" ? "/proc/self/fd/5" : folder,
    shell: ["-c", 'exec 5<. && cd / && exec "$@"', "postgres"],
    options: { cwd: folder, env: { PATH: process.env.PATH, LC_ALL: "C" }, extendEnv: false, ...account },
  };
}

async function answers(url: string): Promise<boolean> {
  const client = new pg.Client(url);
  try {
    await client.connect();
    await client.end();
    return true;
  } catch {
    return false;
  }
}
