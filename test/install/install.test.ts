// xixo as it is installed outside a checkout. It downloads the dependencies, and Temporal unless that is on PATH.
import { mkdtempSync } from "node:fs";
import { cp, lstat, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { execa } from "execa";
import getPort from "get-port";
import { scanOf } from "../support/pages.ts";

const folder = mkdtempSync(join(tmpdir(), "xixo-install-"));
afterAll(() => rm(folder, { recursive: true, force: true }));

// A user's shell has neither npm's variables nor the checkout's programs on its PATH.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_|XIXO_|INIT_CWD|DATABASE_URL|TEMPORAL_)/.test(name)),
  ),
  PATH: process.env.PATH?.replace(/[^:]*node_modules[^:]*:/g, ""),
};
// On a busy machine, the service takes longer to stop than the five seconds that execa would give it.
const run = execa({ cwd: folder, env, extendEnv: false, forceKillAfterDelay: 60_000 });

async function packed() {
  const { stdout } = await run({ cwd: process.cwd() })`npm pack --json --pack-destination ${folder}`;
  return join(folder, JSON.parse(stdout)[0].filename);
}

/** A repository of the working tree, so that changes are tested before they are committed. */
async function gitUrl() {
  const repository = join(folder, "repository");
  const { stdout } = await execa({ lines: true })`git ls-files --cached --others --exclude-standard`;
  for (const file of stdout) {
    if ((await lstat(file).catch(() => undefined))?.isFile()) await cp(file, join(repository, file));
  }
  const git = run({ cwd: repository });
  await git`git init`;
  await git`git add .`;
  await git`git -c user.name=test -c user.email=test@example.com commit --no-gpg-sign -m test`;
  return `git+file://${repository}`;
}

test.each([
  ["tarball", packed],
  ["git URL", gitUrl],
])("installed from a %s, xixo sets itself up and reads a scan", async (name, source) => {
  const prefix = join(folder, name.replace(" ", "-"));
  await run`npm install --global --prefix ${prefix} ${await source()}`;
  const installed = await readdir(join(prefix, "lib/node_modules/xixo"));

  const settings = {
    ...{ XIXO_DATA_DIR: join(prefix, "data"), XDG_CACHE_HOME: join(folder, "cache"), PORT: String(await getPort()) },
    ...{ XIXO_TEMPORAL_PORT: String(await getPort()), XIXO_TEMPORAL_UI_PORT: String(await getPort()) },
  };
  const xixo = (...args) => run(join(prefix, "bin/xixo"), args, { env: { ...env, ...settings } });
  const service = xixo("serve");
  try {
    await Promise.race([service, new Promise((resolve) => service.stdout.once("data", resolve))]);
    await writeFile(join(folder, "scan.pdf"), await scanOf(1, "lighthouse"));
    expect((await xixo("add", "scan.pdf")).stdout).toContain("Sheet number 1 lighthouse");
    expect((await xixo("search", "lighthouse")).stdout).toMatch(/^scan\.pdf/);
    expect(JSON.parse((await xixo("doctor", "--json")).stdout).ok).toBe(true);
  } finally {
    service.kill();
    await Promise.allSettled([service]);
  }
  await service;

  expect(installed.filter((entry) => !/^(README|LICENSE)/.test(entry))).toEqual([
    "dist",
    "migrations",
    "node_modules",
    "package.json",
    "temporal",
  ]);
  expect(await readdir(join(prefix, "lib/node_modules/xixo"))).toEqual(installed);
});
