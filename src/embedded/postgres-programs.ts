import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

const OLDEST_MAJOR = 14;
/** Debian and Homebrew install each major version in a folder of its own, off PATH. */
const VERSIONED_ROOTS = ["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt"];

/** The folders that hold a usable Postgres server, or another of its programs, newest first. */
export function postgresInstallations(program = "initdb"): { bin: string; major: number }[] {
  const versioned = VERSIONED_ROOTS.filter(existsSync).flatMap((root) =>
    readdirSync(root).map((name) => join(root, name, "bin")),
  );
  return [...versioned, ...(process.env.PATH ?? "").split(delimiter)]
    .filter((bin) => existsSync(join(bin, program)))
    .map((bin) => ({ bin, major: majorOf(join(bin, program)) }))
    .filter(({ major }) => major >= OLDEST_MAJOR)
    .sort((a, b) => b.major - a.major);
}

function majorOf(program: string): number {
  const { stdout } = spawnSync(program, ["--version"], { encoding: "utf8" });
  return Number(/\) (\d+)/.exec(stdout)?.[1]);
}
