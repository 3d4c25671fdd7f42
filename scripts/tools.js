// Programs that Debian does not have. Each is kept under .tools, behind a launcher with its name.
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { installMissing, onPath } from "./packages.js";
import { succeeds } from "./run.js";

const CROSS_LIBC = "/usr/x86_64-linux-gnu";

/**
 * Takes conda-forge's build, then its x86-64 build under emulation, then the maker's own download.
 * @param {{ program: string, folder: string, conda: string, download: (bin: string) => Promise<void> }} tool
 */
export async function installTool({ program, folder, conda, download }) {
  // It is written last, so that an interrupted set-up starts again.
  const launcher = `.tools/${program}`;
  if (existsSync(launcher)) return;
  const prefix = resolve(".tools", folder);

  /** @param {string[]} platform */
  function fromCondaForge(platform) {
    rmSync(prefix, { recursive: true, force: true });
    const channel = ["--override-channels", "--channel", "conda-forge"];
    const create = ["create", "--yes", "--prefix", prefix, ...channel, ...platform, conda];
    return succeeds("micromamba", create, { CONDA_OVERRIDE_GLIBC: "2.36" });
  }

  console.log(`Installing ${program}…`);
  mkdirSync(".tools", { recursive: true });
  let emulator = "";
  if (!fromCondaForge([])) {
    if (process.platform === "linux" && process.arch === "arm64" && fromCondaForge(["--platform", "linux-64"])) {
      emulator = setUpEmulator();
    } else {
      mkdirSync(`${prefix}/bin`, { recursive: true });
      await download(`${prefix}/bin`);
    }
  }
  const script = `#!/bin/sh\nexec ${emulator} "$(dirname "$0")/${folder}/bin/${program}" "$@"\n`;
  writeFileSync(`${launcher}.part`, script, { mode: 0o755 });
  renameSync(`${launcher}.part`, launcher);
}

function setUpEmulator() {
  installMissing([
    { name: "QEMU", present: () => onPath("qemu-x86_64-static"), debian: "qemu-user-static" },
    { name: "the x86-64 C library", present: () => existsSync(`${CROSS_LIBC}/lib64`), debian: "libc6-amd64-cross" },
  ]);
  return `qemu-x86_64-static -L ${CROSS_LIBC}`;
}

/**
 * @param {string} url
 * @param {string} advice what else to do if it cannot be had
 */
export async function fetchArchive(url, advice) {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) throw new Error(`Could not download ${url}. ${advice}`);
  return Buffer.from(await response.arrayBuffer());
}
