// Sets up whatever `npm start` and `npm test` need and do not have yet. It starts with no package installed, so the
// parts that need packages are imported only once those are there.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { run } from "./run.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/**
 * Does `work` unless the stamp file says that it was done for these same inputs.
 * @param {string} stamp
 * @param {string[]} inputs files and folders
 * @param {() => void | Promise<void>} work
 */
async function unlessFresh(stamp, inputs, work) {
  const hash = createHash("sha256").update(process.platform + process.arch);
  for (const file of inputs.flatMap(filesIn)) hash.update(file).update(readFileSync(file));
  const fingerprint = hash.digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === fingerprint) return;
  await work();
  writeFileSync(stamp, fingerprint);
}

/** @type {(path: string) => string[]} */
const filesIn = (path) =>
  statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => filesIn(join(path, name))) : [path];

try {
  await unlessFresh("node_modules/.installed", ["package-lock.json"], () => {
    console.log("Installing npm packages…");
    run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
  });
  await unlessFresh(
    "dist/.built",
    ["src", "scripts/build.js", "package-lock.json", "tsconfig.json", "tsconfig.build.json"],
    async () => (await import("./build.js")).build(),
  );
  await unlessFresh("dist/web/.built", ["web", "src/resources/clutter.ts", "package-lock.json"], () => {
    console.log("Building the web app…");
    run(process.execPath, ["node_modules/vite/bin/vite.js", "build", "web", "--logLevel", "warn"]);
  });
  const { setUpPrograms } = await import("./programs.js");
  await setUpPrograms();
  if (process.argv.includes("--tests")) await (await import("./test-servers.js")).setUpTestServers();
} catch (error) {
  console.error(`Set-up stopped. ${error instanceof Error ? error.message : String(error)}`);
  process.exit(1);
}
