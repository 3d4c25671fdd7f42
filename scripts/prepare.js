// npm runs this before it packs a checkout or a clone, and also after it installs either one's own dependencies.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, realpathSync, rmSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const { npm_command = "", npm_config_global, npm_config_global_prefix = "", INIT_CWD = "" } = process.env;
const isGlobal = npm_config_global === "true";
const isHere = (/** @type {string} */ path) => existsSync(path) && realpathSync(path) === process.cwd();

/** Standard output is `npm pack`'s. @type {(program: string, args: string[], cwd?: string) => void} */
function runLocally(program, args, cwd) {
  const env = { ...process.env, npm_config_global: "false", npm_config_dry_run: "false" };
  execFileSync(program, args, { cwd, env, stdio: ["ignore", 2, 2] });
}

// To install a git URL, npm runs `npm install` in a temporary clone, and then packs that. But the inner npm inherits
// --global (seen in 11.19): it deletes the target folder, with the dependencies that the outer one has unpacked there,
// and leaves a link to the clone, which is soon deleted too. So the folder and its dependencies are put back.
const target = join(npm_config_global_prefix, "lib/node_modules/xixo");
const emptied = join(target, ".emptied");

function restoreFolder() {
  unlinkSync(target);
  mkdirSync(target);
  writeFileSync(emptied, "");
}

function restoreDependencies() {
  for (const path of [emptied, join(target, "node_modules")]) rmSync(path, { recursive: true, force: true });
  copyFileSync("package.json", join(target, "package.json"));
  runLocally("npm", ["install", "--omit=dev", "--ignore-scripts", "--no-package-lock", "--no-audit"], target);
}

if (process.env._PACOTE_NO_PREPARE_) {
  if (isGlobal && isHere(target)) restoreFolder();
} else if (isGlobal || !isHere(INIT_CWD) || ["pack", "publish", "link"].includes(npm_command)) {
  // Set-up installs with --ignore-scripts, so it does not come back here.
  runLocally(process.execPath, ["scripts/setup.js"]);
  if (isGlobal && existsSync(emptied)) restoreDependencies();
}
