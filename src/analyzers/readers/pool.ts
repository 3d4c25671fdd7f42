// Users' files are parsed only in these processes, so a parser that hangs, crashes or swells fails its own step.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import PQueue from "p-queue";
import { Pool } from "tarn";
import { MB, READER_HEAP_MB, READER_MEMORY_MB, READER_SECONDS } from "../limits.ts";
import type { Job, Reply } from "./process.ts";

/** A file that cannot be read. Trying again would give the same. */
export class Unreadable extends Error {}

export interface Readers {
  /** A job with a lane is a slow one, and waits for a core in lane order. Quick jobs never wait behind those. */
  run(job: Job, options: { signal: AbortSignal; lane?: number }): Promise<unknown>;
  close(): Promise<unknown>;
}

export const CORES = availableParallelism();
const ENTRY = fileURLToPath(new URL("../../../dist/analyzers/readers/process.js", import.meta.url));
const RETIRE_ABOVE = 400 * MB;
/** Left to itself, glibc keeps a photo's freed buffers in its heap, which costs each reader 45 MB. */
const THRIFTY_MALLOC = { MALLOC_ARENA_MAX: "2", MALLOC_MMAP_THRESHOLD_: String(MB) };
/** Room for a message that lists the columns of a wide table. */
const LONGEST_MESSAGE = 4000;

/** `folder` is the readers' working folder, in which every job's scratch folder must lie. */
export function startReaders({
  folder,
  seconds = READER_SECONDS,
  heapMb = READER_HEAP_MB,
}: {
  folder: string;
  seconds?: number;
  heapMb?: number;
}): Readers {
  const cores = new PQueue({ concurrency: CORES });
  const retired = new WeakSet<ChildProcess>();
  const pool = new Pool<ChildProcess>({
    min: 1,
    max: CORES + 2,
    idleTimeoutMillis: 60_000,
    acquireTimeoutMillis: 2 ** 31 - 1,
    propagateCreateError: true,
    create: () => startReader(folder, heapMb),
    validate: (reader) => reader.connected && !retired.has(reader),
    destroy: kill,
  });

  function retire(reader: ChildProcess) {
    retired.add(reader);
    kill(reader);
  }

  async function run(job: Job, signal: AbortSignal): Promise<unknown> {
    const reader = await pool.acquire().promise;
    try {
      signal.throwIfAborted();
      const reply = await ask(reader, job, { signal, seconds }).catch((error: unknown) => {
        retire(reader);
        throw error;
      });
      if (reply.memory > RETIRE_ABOVE) retire(reader);
      if ("value" in reply) return reply.value;
      // A full disk says nothing about the file, so it must not be saved as the reason why that cannot be read.
      if (/^ENOSPC|No space left on device$/m.test(reply.error))
        throw Object.assign(new Error("The disk is full."), { code: "ENOSPC" });
      const message = reply.error.replaceAll(job.input.path, "the file").replaceAll(folder, "");
      throw new Unreadable(message.slice(0, LONGEST_MESSAGE).trim());
    } finally {
      pool.release(reader);
    }
  }

  return {
    run: (job, { signal, lane }) =>
      lane === undefined ? run(job, signal) : cores.add(() => run(job, signal), { priority: -lane, signal }),
    close: () => pool.destroy(),
  };
}

async function startReader(folder: string, heapMb: number): Promise<ChildProcess> {
  const { PATH, HOME, TESSDATA_PREFIX } = process.env;
  // `nice` keeps the API, Postgres and Temporal ahead of the readers.
  const limited = `ulimit -d ${READER_MEMORY_MB * 1024} 2>/dev/null; exec nice -n 5 "$@"`;
  const reader = spawn("sh", ["-c", limited, "reader", process.execPath, `--max-old-space-size=${heapMb}`, ENTRY], {
    cwd: folder,
    env: { PATH, HOME, TESSDATA_PREFIX, TZ: "UTC", ...THRIFTY_MALLOC },
    detached: true,
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  await once(reader, "spawn");
  return reader.on("error", () => kill(reader));
}

async function ask(reader: ChildProcess, job: Job, limits: { signal: AbortSignal; seconds: number }): Promise<Reply> {
  const answered = new AbortController();
  const timer = setTimeout(() => answered.abort(), limits.seconds * 1000);
  const signal = AbortSignal.any([limits.signal, answered.signal]);
  try {
    reader.send(job);
    return await Promise.race([
      once(reader, "message", { signal }).then(([reply]) => reply as Reply),
      once(reader, "exit", { signal }).then(() => {
        throw new Unreadable("The file's reader crashed or ran out of memory.");
      }),
    ]);
  } catch (error) {
    limits.signal.throwIfAborted();
    throw answered.signal.aborted ? new Unreadable(`Reading took more than ${limits.seconds} seconds.`) : error;
  } finally {
    clearTimeout(timer);
    answered.abort();
  }
}

function kill({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // Its process group has already ended.
  }
}
