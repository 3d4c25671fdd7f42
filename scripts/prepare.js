// npm runs this before it packs a checkout or a clone, and also after it installs either one's own dependencies.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const { npm_command = "", npm_config_global, npm_config_global_prefix = "", INIT_CWD = "" } = process.env;
const isGlobal = npm_config_global === "true";
const isHere = (/** @type {string} */ path) => existsSync(path) && realpathSync(path) === process.cwd();

if (process.env._PACOTE_NO_PREPARE_) {
  // To install a git URL, npm runs `npm install` in a temporary clone, and then packs that. But the inner npm inherits
  // --global (seen in 11.19), and replaces the target folder with a link to the clone, which is soon deleted. So the
  // folder is put back. It was still empty only because package.json bundles a dependency: npm unpacks such a package
  // before its other dependencies, and any other alongside them.
  const target = join(npm_config_global_prefix, "lib/node_modules/xixo");
  if (isGlobal && isHere(target)) {
    unlinkSync(target);
    mkdirSync(target);
  }
} else if (isGlobal || !isHere(INIT_CWD) || ["pack", "publish", "link"].includes(npm_command)) {
  // Set-up installs with --ignore-scripts, so it does not come back here. Standard output is `npm pack`'s.
  const env = { ...process.env, npm_config_global: "false", npm_config_dry_run: "false" };
  process.exitCode = spawnSync(process.execPath, ["scripts/setup.js"], { env, stdio: ["ignore", 2, 2] }).status ?? 1;
}
