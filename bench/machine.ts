import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { readFileSync } from "node:fs";
import { execa } from "execa";
import { findTemporal } from "../src/embedded/setup/temporal.ts";

/** What the figures were measured on. */
export async function describeMachine(): Promise<{ text: string; emulated: boolean }> {
  const temporal = findTemporal(process.env.XIXO_TEMPORAL_BIN);
  if (!temporal) throw new Error("Temporal's CLI was not found. Run `npm run setup`.");
  const emulated = /^#!.*\nexec qemu-/.test(readFileSync(temporal).toString("latin1", 0, 200));
  const { stdout: version } = await execa(temporal, ["--version"]);
  // On Arm, Node knows no name for the processor.
  const { stdout: described } = await execa({ env: { LC_ALL: "C" } })`lscpu`;
  const model = /^Model name:\s*(\w.*)/m.exec(described)?.[1] ?? cpus()[0]?.model;
  const system = /^PRETTY_NAME="(.*)"/m.exec(readFileSync("/etc/os-release", "utf8"))?.[1];
  const text = [
    `${availableParallelism()} cores (${model}, ${process.arch}), ${Math.round(totalmem() / 2 ** 30)} GiB, ${system},`,
    `Node ${process.versions.node}. Load before the run: ${loadavg()[0]?.toFixed(2)}.`,
    `Temporal was ${emulated ? "emulated" : "native"}: ${version.trim()}.`,
  ];
  return { text: text.join(" "), emulated };
}
