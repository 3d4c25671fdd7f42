// What the service needs of the machine that it runs on. None of it needs the service.
import { constants, existsSync } from "node:fs";
import { access, stat, statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { execa } from "execa";
import { requireFreePort } from "../../embedded/ports.ts";
import { howToInstall } from "../../embedded/setup/packages.ts";
import { type Program, programsFor } from "../../embedded/setup/programs.ts";
import { findTemporal } from "../../embedded/setup/temporal.ts";
import { installedLanguages } from "../../programs/tesseract.ts";
import { dataFolder, servingProcess } from "../client/address.ts";
import { sized } from "../client/figures.ts";
import { readEnvironment, type Settings } from "../settings.ts";
import { type Check, ok, problem, warning } from "./check.ts";

const OLDEST_NODE = "20.19.0";
const PROGRAM_MS = 30_000;
const LOW_BYTES = 2e9;
const FULL_BYTES = 1e8;
const TEMPORAL_PORTS = ["XIXO_TEMPORAL_PORT", "XIXO_TEMPORAL_UI_PORT"] as const;

export async function checkMachine(ocrLanguages = ["eng"]): Promise<Check[]> {
  const checks = await Promise.all([
    ...programsFor(process.env).map(checkProgram),
    checkTemporal(),
    checkLanguages(ocrLanguages),
    checkDataFolder(),
    checkSettings(),
  ]);
  return [checkNode(), ...checks.flat()];
}

const checkNode = () =>
  process.versions.node.localeCompare(OLDEST_NODE, "en", { numeric: true }) >= 0
    ? ok("Node", process.versions.node)
    : problem("Node", `${process.versions.node} is too old.`, `Install Node ${OLDEST_NODE} or later.`);

async function checkRuns(name: string, path: string, args: string[], fix: string): Promise<Check> {
  const { all, failed } = await execa(path, args, { all: true, reject: false, stdin: "ignore", timeout: PROGRAM_MS });
  if (failed) return problem(name, `${path} does not run. ${all.trim().split("\n").at(-1) ?? ""}`, fix);
  // conda-forge's Temporal CLI calls itself 0.0.0, and then names its server's version.
  return ok(name, `${/[1-9]\d*(\.\d+)+/.exec(all)?.[0] ?? "an unknown version"} at ${path}`);
}

async function checkProgram(program: Program): Promise<Check> {
  const { name, version, onlyFor } = program;
  const [path, fix] = [program.present(), howToInstall([program])];
  if (path) return version ? checkRuns(name, path, version, fix) : ok(name, path);
  return onlyFor ? warning(name, `Not installed, so no ${onlyFor}.`, fix) : problem(name, "Not installed.", fix);
}

async function checkTemporal(): Promise<Check[]> {
  const { TEMPORAL_ADDRESS, XIXO_TEMPORAL_BIN } = process.env;
  if (TEMPORAL_ADDRESS) return [];
  const path = findTemporal(XIXO_TEMPORAL_BIN);
  const fix = "`xixo serve` installs its CLI, unless XIXO_TEMPORAL_BIN names one.";
  return [path ? await checkRuns("Temporal", path, ["--version"], fix) : problem("Temporal", "Not installed.", fix)];
}

async function checkLanguages(wanted: string[]): Promise<Check> {
  const installed = await installedLanguages(AbortSignal.timeout(PROGRAM_MS)).catch((): string[] => []);
  const missing = wanted.filter((language) => !installed.includes(language));
  if (missing.length === 0) return ok("OCR languages", `${wanted.join(", ")} in use, of ${installed.join(", ")}`);
  const debian = missing.map((language) => `tesseract-ocr-${language.replaceAll("_", "-")}`).join(" ");
  return problem(
    "OCR languages",
    `No data for ${missing.join(", ")}.`,
    howToInstall([{ debian, brew: "tesseract-lang" }]),
  );
}

async function checkDataFolder(): Promise<Check[]> {
  const folder = dataFolder();
  let nearest = folder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const writable = await access(nearest, constants.W_OK).then(
    () => stat(nearest),
    () => undefined,
  );
  if (!writable?.isDirectory()) {
    return [
      problem("Data folder", `${nearest} is not a folder that you can write to.`, "Set XIXO_DATA_DIR to another."),
    ];
  }

  const { bavail, bsize } = await statfs(nearest);
  const free = bavail * bsize;
  const short = free < FULL_BYTES ? problem : warning;
  return [
    ok("Data folder", nearest === folder ? folder : `${folder}, which the first start makes`),
    free < LOW_BYTES
      ? short("Disk", `Only ${sized(free)} is free.`, "Make room, or stop xixo and move its data folder.")
      : ok("Disk", `${sized(free)} free`),
  ];
}

async function checkSettings(): Promise<Check[]> {
  let settings: Settings;
  try {
    settings = readEnvironment(process.env);
  } catch (error) {
    return (error as Error).message.split("\n").map((line) => problem("Settings", line, "Correct or unset it."));
  }
  // A service that runs holds its ports, and may have been given others than this shell has.
  if (await servingProcess()) return [];
  const names = ["PORT", ...(settings.TEMPORAL_ADDRESS ? [] : TEMPORAL_PORTS)] as const;
  return Promise.all(
    names.map((name) =>
      requireFreePort(name === "PORT" ? settings.HOST : "127.0.0.1", settings[name], name).then(
        () => ok(name, `${settings[name]} is free`),
        (error: unknown) => problem(name, `${settings[name]} cannot be used.`, (error as Error).message),
      ),
    ),
  );
}
