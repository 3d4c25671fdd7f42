import { execFileSync } from "node:child_process";
import { onPath } from "./packages.ts";
import { fetchArchive, installTool, launcherOf } from "./tools.ts";

const VERSION = "1.7.0";

/** Temporal's CLI: the one that is named, or else the one on PATH, or else the one that set-up installed. */
export const findTemporal = (named?: string) => (named ? onPath(named) : onPath("temporal", launcherOf("temporal")));

export async function setUpTemporal(): Promise<void> {
  const { TEMPORAL_ADDRESS, XIXO_TEMPORAL_BIN } = process.env;
  if (TEMPORAL_ADDRESS || XIXO_TEMPORAL_BIN || findTemporal()) return;
  await installTool({ program: "temporal", folder: "temporal-cli", conda: `temporalio-cli=${VERSION}`, download });
}

async function download(bin: string): Promise<void> {
  const arch = process.arch === "x64" ? "amd64" : process.arch;
  const url = `https://temporal.download/cli/archive/v${VERSION}?platform=${process.platform}&arch=${arch}`;
  const input = await fetchArchive(url, "Put Temporal's CLI on PATH, or name it in XIXO_TEMPORAL_BIN.");
  execFileSync("tar", ["-xzf", "-", "-C", bin, "temporal"], { input });
}
