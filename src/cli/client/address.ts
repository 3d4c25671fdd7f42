// How a command finds the service, and which token it sends there.
import { readFile, rm, writeFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import envPaths from "env-paths";
import { PID_FILE, TOKEN_FILE } from "../../embedded/data-folder.ts";
import { recordedProcess } from "../../embedded/processes.ts";
import { Failure } from "./exit.ts";
import { warn } from "./terminal.ts";

export interface Address {
  url: string;
  token: string;
}

const STARTING_SECONDS = 120;

export const USUAL_DATA_FOLDER = envPaths("xixo", { suffix: "" }).data;
export const dataFolder = () => resolve(process.env.XIXO_DATA_DIR || USUAL_DATA_FOLDER);

/** The process that holds the data folder, if one does. */
export const servingProcess = () => recordedProcess(join(dataFolder(), PID_FILE));

export function ownUrl({ HOST, PORT }: { HOST: string; PORT: number }): string {
  const host = ["0.0.0.0", "::"].includes(HOST) ? "127.0.0.1" : HOST;
  return new URL(`http://${isIPv6(host) ? `[${host}]` : host}:${PORT}`).origin;
}

/** Leaves the service's address for the commands on its machine. Returns the function that takes it away. */
export async function recordAddress(settings: Parameters<typeof ownUrl>[0]) {
  const url = ownUrl(settings);
  const file = join(dataFolder(), "address");
  await writeFile(file, `${url}\n${process.pid}\n`, { mode: 0o600 });
  return () => rm(file, { force: true });
}

const kept = async (name: string) => (await readFile(join(dataFolder(), name), "utf8").catch(() => "")).trim();

/** An address counts only while the process that wrote it runs: after a crash, its port may be anyone's. */
async function localUrl(): Promise<string | undefined> {
  const patience = AbortSignal.timeout(STARTING_SECONDS * 1000);
  for (let tries = 0; !patience.aborted; tries++) {
    const holder = await servingProcess();
    if (!holder) break;
    const [url, pid] = (await kept("address")).split("\n");
    if (Number(pid) === holder) return url;
    if (tries === 0) warn("Waiting for xixo to start…");
    await sleep(250);
  }
  return undefined;
}

export async function findAddress(given: Partial<Address>): Promise<Address> {
  const named = given.url ? checked(given.url) : undefined;
  const local = named && given.token ? undefined : await localUrl();
  const url = named ?? local;
  if (!url) {
    throw new Failure(
      "unreachable",
      `xixo is not running on ${dataFolder()}. Start it with \`xixo serve\`, or \`npm start\` in a checkout. ` +
        "To reach another, set XIXO_DATA_DIR, or XIXO_URL and XIXO_TOKEN.",
    );
  }
  const token = given.token?.trim() || (url === local ? await kept(TOKEN_FILE) : "");
  if (!token) throw new Failure("token", `Give a token for ${url}, in XIXO_TOKEN or with --token.`);
  if (/[^ -~]/.test(token)) throw new Failure("token", "The token holds a character that no token has.");
  return { url, token };
}

function checked(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Failure("usage", "Give the service's address in the form http://127.0.0.1:3000.");
  }
  return url.origin + url.pathname.replace(/\/$/, "");
}
