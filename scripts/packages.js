import { existsSync } from "node:fs";
import which from "which";
import { run, succeeds } from "./run.js";

/**
 * @typedef {object} SystemPackage
 * @property {string} name
 * @property {() => boolean} present
 * @property {string} debian
 * @property {string} [brew]
 * @property {string} [service] a system service that Debian would start with it, and that is not wanted
 * @property {boolean} [optional] the service starts without it
 */

/** @param {string[]} programs */
export const onPath = (...programs) => programs.some((program) => which.sync(program, { nothrow: true }) !== null);

// Debian starts a cluster of its own when Postgres is installed, unless this file says not to.
const NO_CLUSTER = "/etc/postgresql-common/createcluster.d/xixo.conf";
const APT_SCRIPT = `
  trap 'rm -f ${NO_CLUSTER}' EXIT
  mkdir -p "$(dirname ${NO_CLUSTER})" && echo 'create_main_cluster = false' > ${NO_CLUSTER}
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" > /dev/null`;

/** @type {(service: string) => string} */
const turnOff = (service) => `
  if [ -d /run/systemd/system ]; then systemctl disable --now ${service}.socket ${service}.service
  else invoke-rc.d ${service} stop; update-rc.d ${service} disable; fi > /dev/null 2>&1`;

/**
 * Installs the packages that are missing. Where it may not, it gives the command that would.
 * @param {SystemPackage[]} packages
 */
export function installMissing(packages) {
  const wanted = packages.filter(({ present }) => !present());
  const command = wanted.length > 0 && installCommand(wanted);
  if (command) {
    console.log(`Installing ${names(wanted)}…`);
    try {
      run(...command);
    } catch {
      console.error("The package manager failed.");
    }
  }

  const missing = wanted.filter(({ present }) => !present());
  if (missing.length === 0) return;
  const advice = [
    `Missing: ${names(missing)}. To install:`,
    `  Debian or Ubuntu:  sudo apt-get install ${packageNames(missing, "debian").join(" ")}`,
    `  macOS:             brew install ${packageNames(missing, "brew").join(" ")}`,
  ].join("\n");
  if (missing.some(({ optional }) => !optional)) throw new Error(advice);
  console.warn(advice);
}

/** @type {(packages: SystemPackage[]) => [string, string[]] | undefined} */
function installCommand(packages) {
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

/** @type {(packages: SystemPackage[]) => string} */
const names = (packages) => packages.map(({ name }) => name).join(", ");

/** @type {(packages: SystemPackage[], manager: "debian" | "brew") => string[]} */
const packageNames = (packages, manager) => packages.flatMap((entry) => entry[manager]?.split(" ") ?? []);
