import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { open, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";

/** A reason why the service cannot start, worded for the person who started it. */
export class CannotStart extends Error {}

export interface Server {
  stop(): Promise<void>;
  /** Rejects if the server ends without having been stopped. */
  failed: Promise<never>;
}

interface ServerOptions {
  name: string;
  /** Where its pid file and log go. */
  folder: string;
  command: string[];
  stopSignal: "SIGINT" | "SIGTERM";
  ready: () => Promise<boolean>;
  spawn?: SpawnOptions;
}

/** How long a server has to stop by itself. */
const PATIENCE_MS = 20_000;

// Runs the server for as long as standard input stays open, so that it stops even when xixo is killed with -9.
const LIFELINE = `
  signal=$1; shift; exec 4<&0
  "$@" 3>&- 4<&- & server=$!
  echo $server >&3
  (read _ <&4; kill -s "$signal" $server) & watcher=$!
  wait $server; kill $watcher 2>/dev/null`;

export async function startServer(options: ServerOptions): Promise<Server> {
  const { name, folder, command, stopSignal } = options;
  const pidFile = join(folder, `${name.toLowerCase()}.pid`);
  const logFile = join(folder, `${name.toLowerCase()}.log`);

  const log = await open(logFile, "w", 0o600);
  // Detached, so that Ctrl-C reaches only xixo, which stops its workers before their servers.
  const shell = spawn("sh", ["-c", LIFELINE, name, stopSignal.slice(3), ...command], {
    ...options.spawn,
    detached: true,
    stdio: ["pipe", log.fd, log.fd, "pipe"],
  });
  const exited = once(shell, "exit");
  const [pid] = (await once(createInterface(shell.stdio[3] as Readable), "line")) as [string];
  await recordProcess(pidFile, Number(pid));
  await log.close();

  const stopping = new AbortController();
  const failed = exited.then(async () => {
    if (stopping.signal.aborted) return new Promise<never>(() => undefined);
    stopping.abort();
    const lastLines = (await readFile(logFile, "utf8")).trim().split("\n").slice(-5).join("\n");
    throw new CannotStart(`${name} stopped. Its log is ${logFile}, and ends:\n${lastLines}`);
  });
  while (!(await Promise.race([failed, options.ready()]))) await sleep(50);

  async function stop() {
    stopping.abort();
    shell.stdin?.end();
    const impatience = setTimeout(() => send(Number(pid), "SIGKILL"), PATIENCE_MS);
    await exited;
    clearTimeout(impatience);
    await rm(pidFile, { force: true });
  }
  return { stop, failed };
}

/** Stops the server that an earlier run left behind in this folder, if there is one. */
export async function stopLeftover(name: string, folder: string, signal: NodeJS.Signals): Promise<void> {
  const pidFile = join(folder, `${name.toLowerCase()}.pid`);
  const gone = async () => (await recordedProcess(pidFile)) === undefined;
  for (const attempt of [signal, "SIGKILL"] as const) {
    const pid = await recordedProcess(pidFile);
    if (pid === undefined) return;
    send(pid, attempt);
    const patience = AbortSignal.timeout(PATIENCE_MS);
    while (!patience.aborted && !(await gone())) await sleep(100);
  }
}

export async function recordProcess(pidFile: string, pid: number): Promise<void> {
  await writeFile(pidFile, `${pid}\n${(await startTime(pid)) ?? ""}`);
}

/** The process in the pid file, if it still runs. Its start time tells it from a later one with the same id. */
export async function recordedProcess(pidFile: string): Promise<number | undefined> {
  const [pid, started] = (await readFile(pidFile, "utf8").catch(() => "")).split("\n");
  return started && started === (await startTime(Number(pid))) ? Number(pid) : undefined;
}

async function startTime(pid: number): Promise<string | undefined> {
  // There, the time that `ps` gives moves whenever the clock is set. The ticks since the boot do not.
  if (process.platform === "linux") {
    const stat = await readFile(`/proc/${pid}/stat`, "utf8").catch(() => ") Z");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const boot = await readFile("/proc/sys/kernel/random/boot_id", "utf8").catch(() => "");
    return fields[0] === "Z" ? undefined : `${boot.trim()} ${fields[19] ?? ""}`;
  }
  const ps = execa({ reject: false, env: { LC_ALL: "C", TZ: "UTC" } });
  const [state = "Z", ...time] =
    (await ps("ps", ["-o", "stat=,lstart=", "-p", String(pid)])).stdout.match(/\S+/g) ?? [];
  return state.startsWith("Z") ? undefined : time.join(" ");
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended by itself in the meantime.
  }
}
