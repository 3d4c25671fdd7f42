// The CPU time and memory of a service's processes, from /proc.
import { readdirSync, readFileSync } from "node:fs";
import { duration } from "../row.ts";
import { timed } from "../timing.ts";

const KINDS = ["service", "readers and their programs", "Postgres", "Temporal"] as const;
type Kind = (typeof KINDS)[number];
export type ByKind = Record<Kind, number>;

/** Linux reports CPU time in hundredths of a second. */
const TICK_MS = 10;

const byKind = (amount: (kind: Kind) => number) =>
  Object.fromEntries(KINDS.map((kind) => [kind, amount(kind)])) as ByKind;
export const total = (amounts: ByKind) => KINDS.reduce((sum, kind) => sum + amounts[kind], 0);
export const listed = (amounts: ByKind, show = duration) =>
  KINDS.map((kind) => `${kind} ${show(amounts[kind])}`).join(", ");

/** Empty for a process that has ended in the meantime. */
function read(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return "";
    throw error;
  }
}

function statOf(pid: number) {
  const fields = read(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ");
  const ms = (at: number) => (Number(fields[at] ?? 0) + Number(fields[at + 1] ?? 0)) * TICK_MS;
  return { pid, parent: Number(fields[1]), ownMs: ms(11), exitedChildrenMs: ms(13) };
}
type Process = ReturnType<typeof statOf> & { kind: Kind };

/** `reaper` is the service's parent. Each embedded server runs under a shell that carries its name. */
function processesUnder(reaper: number): Process[] {
  const all = readdirSync("/proc").map(Number).filter(Boolean).map(statOf);
  function kindOf(pid: number, parentKind: Kind): Kind {
    if (parentKind !== "service") return parentKind;
    const words = read(pid, "cmdline").split("\0");
    if (words.includes("serve")) return "service";
    return KINDS.find((kind) => kind === words[3]) ?? "readers and their programs";
  }
  const below = (above: Process): Process[] => [
    above,
    ...all
      .filter(({ parent }) => parent === above.pid)
      .flatMap((one) => below({ ...one, kind: kindOf(one.pid, above.kind) })),
  ];
  return below({ ...statOf(reaper), kind: "service" });
}

/** A process's time passes to its parent when it exits. Those that the service outlives are readers and programs. */
function cpuOf(reaper: number): ByKind {
  const ms = byKind(() => 0);
  for (const { kind, ownMs, exitedChildrenMs } of processesUnder(reaper)) {
    ms[kind] += ownMs;
    ms[kind === "service" ? "readers and their programs" : kind] += exitedChildrenMs;
  }
  return ms;
}

/** Proportional set sizes, in bytes, so that memory that processes share counts once. */
function memoryOf(reaper: number): ByKind {
  const bytes = byKind(() => 0);
  for (const { pid, kind } of processesUnder(reaper)) {
    bytes[kind] += 1024 * Number(/^Pss:\s*(\d+)/m.exec(read(pid, "smaps_rollup"))?.[1] ?? 0);
  }
  return bytes;
}

export async function peakMemory(reaper: number, work: () => Promise<unknown>): Promise<ByKind> {
  let peak = memoryOf(reaper);
  const sampling = setInterval(() => {
    const now = memoryOf(reaper);
    if (total(now) > total(peak)) peak = now;
  }, 500);
  await work().finally(() => clearInterval(sampling));
  return peak;
}

export interface Cost {
  ms: number;
  /** Without the Temporal server. */
  cpuMs: number;
}

export async function costToService(reaper: number, work: () => Promise<unknown>) {
  const before = cpuOf(reaper);
  const ms = await timed(work);
  const after = cpuOf(reaper);
  const cpu = byKind((kind) => after[kind] - before[kind]);
  return { ms, cpuMs: total(cpu) - cpu.Temporal, cpu };
}

/** Of the programs that `work` runs to their end. */
export async function costOfPrograms(work: () => Promise<unknown>): Promise<Cost> {
  const before = statOf(process.pid).exitedChildrenMs;
  const ms = await timed(work);
  return { ms, cpuMs: statOf(process.pid).exitedChildrenMs - before };
}
