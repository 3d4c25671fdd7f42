// Runs a command against a new, empty service, which it finds in XIXO_URL and XIXO_TOKEN.
// Usage: node scripts/with-service.js COMMAND [ARGUMENT...]
import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import getPort from "get-port";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const [command = "", ...args] = process.argv.slice(2);
const freePort = async () => String(await getPort());

const { PATH, HOME, XIXO_TEMPORAL_BIN } = process.env;
const settings = {
  XIXO_DATA_DIR: mkdtempSync(join(tmpdir(), "xixo-")),
  XIXO_TOKEN: randomUUID(),
  PORT: await freePort(),
  XIXO_TEMPORAL_PORT: await freePort(),
  XIXO_TEMPORAL_UI_PORT: await freePort(),
};
const service = spawn(process.execPath, [MAIN, "serve"], {
  env: { PATH, HOME, XIXO_TEMPORAL_BIN, ...settings },
  stdio: ["ignore", "pipe", "inherit"],
});
const exited = once(service, "exit");
await Promise.race([once(service.stdout, "data"), exited]);

const env = { ...process.env, ...settings, XIXO_URL: `http://127.0.0.1:${settings.PORT}` };
process.exitCode = service.exitCode ?? spawnSync(command, args, { env, stdio: "inherit" }).status ?? 1;
service.kill();
await exited;
rmSync(settings.XIXO_DATA_DIR, { recursive: true });
