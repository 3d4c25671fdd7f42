// Programs that Debian does not have. Each is kept in the tools folder, behind a launcher with its name.
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import envPaths from "env-paths";
import { CannotStart } from "../processes.ts";
import { installMissing, onPath, succeeds } from "./packages.ts";

const CROSS_LIBC = "/usr/x86_64-linux-gnu";
const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** An installed package's folder may be another user's, and an upgrade replaces it. */
const TOOLS = existsSync(join(ROOT, "src"))
  ? join(ROOT, ".tools")
  : join(envPaths("xixo", { suffix: "" }).cache, "tools");

export const launcherOf = (program: string) => join(TOOLS, program);

interface Tool {
  program: string;
  folder: string;
  conda: string;
  download: (bin: string) => Promise<void>;
}

/** Takes conda-forge's build, then its x86-64 build under emulation, then the maker's own download. */
export async function installTool({ program, folder, conda, download }: Tool): Promise<void> {
  // It is written last, so that an interrupted set-up starts again.
  const launcher = launcherOf(program);
  if (existsSync(launcher)) return;
  const prefix = join(TOOLS, folder);

  function fromCondaForge(platform: string[]) {
    rmSync(prefix, { recursive: true, force: true });
    const channel = ["--override-channels", "--channel", "conda-forge"];
    const create = ["create", "--yes", "--prefix", prefix, ...channel, ...platform, conda];
    return succeeds("micromamba", create, { CONDA_OVERRIDE_GLIBC: "2.36" });
  }

  console.error(`Installing ${program} in ${TOOLS}…`);
  mkdirSync(TOOLS, { recursive: true });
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

function setUpEmulator(): string {
  installMissing([
    { name: "QEMU", present: () => onPath("qemu-x86_64-static"), debian: "qemu-user-static" },
    { name: "the x86-64 C library", present: () => existsSync(`${CROSS_LIBC}/lib64`), debian: "libc6-amd64-cross" },
  ]);
  return `qemu-x86_64-static -L ${CROSS_LIBC}`;
}

/** `advice` says what else to do if it cannot be had. */
export async function fetchArchive(url: string, advice: string): Promise<Buffer> {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) throw new CannotStart(`Could not download ${url}. ${advice}`);
  return Buffer.from(await response.arrayBuffer());
}
