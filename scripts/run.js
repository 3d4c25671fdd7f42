import { execFileSync } from "node:child_process";

/**
 * Runs a program in view of the user, and throws if it fails.
 * @param {string} program
 * @param {string[]} args
 */
export function run(program, args) {
  execFileSync(program, args, { stdio: ["ignore", "inherit", "inherit"] });
}
