import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { installMissing, onPath } from "./packages.js";
import { succeeds } from "./run.js";

const VERSION = "1.7.0";
const FOLDER = resolve(".tools/temporal-cli");
/** The one executable that the service looks for. It is written last, so that an interrupted set-up starts again. */
const LAUNCHER = ".tools/temporal";
const CROSS_LIBC = "/usr/x86_64-linux-gnu";

export async function setUpTemporal() {
  const { TEMPORAL_ADDRESS, XIXO_TEMPORAL_BIN } = process.env;
  if (TEMPORAL_ADDRESS || XIXO_TEMPORAL_BIN || onPath("temporal") || existsSync(LAUNCHER)) return;

  console.log("Installing Temporal…");
  mkdirSync(".tools", { recursive: true });
  let emulator = "";
  if (!fromCondaForge([])) {
    if (process.platform === "linux" && process.arch === "arm64" && fromCondaForge(["--platform", "linux-64"])) {
      emulator = setUpEmulator();
    } else {
      await download();
    }
  }
  const launcher = `#!/bin/sh\nexec ${emulator} "$(dirname "$0")/temporal-cli/bin/temporal" "$@"\n`;
  writeFileSync(`${LAUNCHER}.part`, launcher, { mode: 0o755 });
  renameSync(`${LAUNCHER}.part`, LAUNCHER);
}

/** @param {string[]} platform */
function fromCondaForge(platform) {
  rmSync(FOLDER, { recursive: true, force: true });
  const channel = ["--override-channels", "--channel", "conda-forge"];
  const create = ["create", "--yes", "--prefix", FOLDER, ...channel, ...platform, `temporalio-cli=${VERSION}`];
  return succeeds("micromamba", create, { CONDA_OVERRIDE_GLIBC: "2.36" });
}

function setUpEmulator() {
  installMissing([
    { name: "QEMU", present: () => onPath("qemu-x86_64-static"), debian: "qemu-user-static" },
    { name: "the x86-64 C library", present: () => existsSync(`${CROSS_LIBC}/lib64`), debian: "libc6-amd64-cross" },
  ]);
  return `qemu-x86_64-static -L ${CROSS_LIBC}`;
}

async function download() {
  const arch = process.arch === "x64" ? "amd64" : process.arch;
  const url = `https://temporal.download/cli/archive/v${VERSION}?platform=${process.platform}&arch=${arch}`;
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) {
    throw new Error(`Could not download ${url}. Put Temporal's CLI on PATH, or name it in XIXO_TEMPORAL_BIN.`);
  }
  mkdirSync(`${FOLDER}/bin`, { recursive: true });
  const input = Buffer.from(await response.arrayBuffer());
  execFileSync("tar", ["-xzf", "-", "-C", `${FOLDER}/bin`, "temporal"], { input });
}
