import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import which from "which";
import { CannotStart } from "../processes.ts";

export interface SystemPackage {
  name: string;
  present: () => unknown;
  debian: string;
  brew?: string;
  /** A system service that Debian would start with it, and that is not wanted. */
  service?: string;
  /** What cannot be done without it, if the service starts all the same. */
  onlyFor?: string;
}

/** The path of the first of these programs that is there. */
export const onPath = (...programs: string[]) =>
  programs.map((program) => which.sync(program, { nothrow: true })).find(Boolean) ?? undefined;

/** Runs a program silently, and says whether it exists and succeeded. */
export const succeeds = (program: string, args: string[], env?: Record<string, string>) =>
  spawnSync(program, args, { stdio: "ignore", env: { ...process.env, ...env } }).status === 0;

// Debian starts a cluster of its own when Postgres is installed, unless this file says not to.
const NO_CLUSTER = "/etc/postgresql-common/createcluster.d/xixo.conf";
const APT_SCRIPT = `
  trap 'rm -f ${NO_CLUSTER}' EXIT
  mkdir -p "$(dirname ${NO_CLUSTER})" && echo 'create_main_cluster = false' > ${NO_CLUSTER}
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" > /dev/null`;

const turnOff = (service: string) => `
  if [ -d /run/systemd/system ]; then systemctl disable --now ${service}.socket ${service}.service
  else invoke-rc.d ${service} stop; update-rc.d ${service} disable; fi > /dev/null 2>&1`;

/** Installs the packages that are missing. Where it may not, it gives the command that would. */
export function installMissing(packages: SystemPackage[]): void {
  const wanted = packages.filter(({ present }) => !present());
  const command = wanted.length > 0 && installCommand(wanted);
  if (command) {
    console.error(`Installing ${names(wanted)}…`);
    if (spawnSync(...command, { stdio: ["ignore", 2, 2] }).status !== 0) console.error("The package manager failed.");
  }

  const missing = wanted.filter(({ present }) => !present());
  if (missing.length === 0) return;
  const advice = `Missing: ${names(missing)}. To install:\n  ${howToInstall(missing)}`;
  if (missing.some(({ onlyFor }) => !onlyFor)) throw new CannotStart(advice);
  console.error(advice);
}

export function howToInstall(packages: Pick<SystemPackage, "debian" | "brew">[]): string {
  return process.platform === "darwin"
    ? `brew install ${packageNames(packages, "brew").join(" ")}`
    : `sudo apt-get install ${packageNames(packages, "debian").join(" ")}`;
}

function installCommand(packages: SystemPackage[]): [string, string[]] | undefined {
  const root = process.getuid?.() === 0;
  if (process.platform === "darwin") {
    return !root && onPath("brew") ? ["brew", ["install", ...packageNames(packages, "brew")]] : undefined;
  }
  if (!onPath("apt-get")) return undefined;
  // A service that the machine had before is its owner's.
  const services = packages.flatMap(({ service }) => (service && !existsSync(`/etc/init.d/${service}`) ? service : []));
  const script = ["-c", APT_SCRIPT + services.map(turnOff).join(""), "sh", ...packageNames(packages, "debian")];
  if (root) return ["sh", script];
  return succeeds("sudo", ["-n", "true"]) ? ["sudo", ["-n", "sh", ...script]] : undefined;
}

const names = (packages: SystemPackage[]) => packages.map(({ name }) => name).join(", ");

const packageNames = (packages: Pick<SystemPackage, "debian" | "brew">[], manager: "debian" | "brew") =>
  packages.flatMap((entry) => entry[manager]?.split(" ") ?? []);
