import { execFileSync } from "node:child_process";
import { onPath } from "./packages.js";
import { fetchArchive, installTool } from "./tools.js";

const VERSION = "1.7.0";

export async function setUpTemporal() {
  const { TEMPORAL_ADDRESS, XIXO_TEMPORAL_BIN } = process.env;
  if (TEMPORAL_ADDRESS || XIXO_TEMPORAL_BIN || onPath("temporal")) return;
  await installTool({ program: "temporal", folder: "temporal-cli", conda: `temporalio-cli=${VERSION}`, download });
}

/** @param {string} bin */
async function download(bin) {
  const arch = process.arch === "x64" ? "amd64" : process.arch;
  const url = `https://temporal.download/cli/archive/v${VERSION}?platform=${process.platform}&arch=${arch}`;
  const input = await fetchArchive(url, "Put Temporal's CLI on PATH, or name it in XIXO_TEMPORAL_BIN.");
  execFileSync("tar", ["-xzf", "-", "-C", bin, "temporal"], { input });
}
