import { execFileSync, spawnSync } from "node:child_process";

/**
 * Runs a program in view of the user, and throws if it fails.
 * @param {string} program
 * @param {string[]} args
 */
export function run(program, args) {
  execFileSync(program, args, { stdio: ["ignore", "inherit", "inherit"] });
}

/**
 * Runs a program silently, and says whether it exists and succeeded.
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
export function succeeds(program, args, env) {
  return spawnSync(program, args, { stdio: "ignore", env: { ...process.env, ...env } }).status === 0;
}
