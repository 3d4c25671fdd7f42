// The service as `npm start` runs it, with a Postgres and a Temporal of its own.
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, expect, test } from "@jest/globals";
import { execa } from "execa";
import getPort from "get-port";
import { clientFor } from "../support/client.ts";
import { useOcrGate } from "../support/ocr-gate.ts";
import { scanOf } from "../support/pages.ts";
import { runToEnd, runXixo, until } from "../support/service.ts";

const gate = useOcrGate();
const folder = mkdtempSync(join(tmpdir(), "xixo's data "));
const ports = { PORT: await getPort(), XIXO_TEMPORAL_PORT: await getPort(), XIXO_TEMPORAL_UI_PORT: await getPort() };
const runs = Array.of<ReturnType<typeof runXixo>>();
afterEach(() => Promise.all(runs.splice(0).map((run) => run.stop())));
afterAll(() => rm(folder, { recursive: true }));

function run(changes = {}) {
  runs.unshift(runXixo({ XIXO_DATA_DIR: folder, ...ports, ...gate.settings, ...changes }));
  return runs[0];
}

async function start() {
  const xixo = run();
  await xixo.ready();
  return { xixo, api: clientFor(`http://127.0.0.1:${ports.PORT}`, await readFile(join(folder, "token"), "utf8")) };
}

/** Every process that has not ended, as [id, parent's id]. */
async function processes() {
  const { stdout } = await execa({ lines: true })`ps -A -o pid=,ppid=,stat=`;
  return stdout.filter((line) => !line.includes("Z")).map((line) => line.trim().split(/\s+/, 2).map(Number));
}

async function familyOf(pid) {
  const all = await processes();
  const below = (id) => [id, ...all.filter(([, parent]) => parent === id).flatMap(([child]) => below(child))];
  return below(pid);
}

const allEnded = (family) => until(async () => !(await processes()).some(([id]) => family.includes(id)));

test("the first start prints curl lines that work, its files are private, and Ctrl-C leaves no process behind", async () => {
  const { xixo, api } = await start();
  expect(xixo.stdout).toContain(api.token);
  const [add, find] = xixo.stdout.match(/curl .*/g) ?? [];
  const shell = async (line) => JSON.parse((await execa("sh", ["-c", line])).stdout);
  await api.ended(await shell(add));
  expect((await shell(find)).results).toMatchObject([{ key: "README.md" }]);
  expect((await fetch(`http://127.0.0.1:${ports.XIXO_TEMPORAL_UI_PORT}/`)).status).toBe(200);

  const backups = join(folder, "backups");
  await mkdir(backups, { mode: 0o700 });
  expect(await runToEnd({ XIXO_DATA_DIR: folder }, "backup", backups)).toEqual([0, expect.stringContaining("1 file")]);
  const openToOthers = await execa`find ${folder} ( -perm -040 -o -perm -004 ) ! -type l`;
  expect(openToOthers.stdout).toBe("");

  const second = run({ PORT: await getPort() });
  expect([await second.exited, second.stderr]).toEqual([1, expect.stringMatching(/^xixo is already running on/)]);

  const family = await familyOf(xixo.child.pid);
  expect(await xixo.stop("SIGINT")).toBe(0);
  await allEnded(family);
  expect(xixo.stderr).toBe("");
});

test("a start after kill -9 finishes a scan without reading a saved page again", async () => {
  const PAGES = 12;
  const { xixo, api } = await start();
  const scan = await scanOf(PAGES, "survivor");
  const opened = await api.upload("scan.pdf", scan);
  const savedPages = async () =>
    (await api.get(`/analyses/${opened.analysis_id}`)).log.flatMap((line) => /read page (\d+)/.exec(line)?.[1] ?? []);
  await until(async () => (await savedPages()).length > 0);
  gate.close();
  const family = await familyOf(xixo.child.pid);
  await xixo.stop("SIGKILL");
  await allEnded(family);

  gate.recount();
  await start();
  const saved = (await savedPages()).length;
  gate.open();
  const { analysis, feed, text } = await api.outcome(opened);
  expect([analysis.status, gate.count(), (await savedPages()).length]).toEqual(["done", PAGES - saved, PAGES]);
  expect(text.match(/(?<=Sheet number )\d+/g).map(Number)).toEqual(Array.from({ length: PAGES }, (_, n) => n + 1));
  expect(await api.content(feed)).toEqual(scan);
});

test.each(Object.keys(ports))("a port in use gets a plain message that names %s", async (setting) => {
  const server = createServer().listen(ports[setting], "127.0.0.1");
  await once(server, "listening");
  const xixo = run();
  expect(await xixo.exited.finally(() => server.close())).toBe(1);
  expect(xixo.stderr).toBe(
    `Port ${ports[setting]} is already in use. Stop what is using it, or set ${setting} to another port.\n`,
  );
});

test("a setting that makes no sense is named", async () => {
  const xixo = run({ ANALYSIS_PER_TENANT: "0" });
  expect([await xixo.exited, xixo.stderr]).toEqual([1, expect.stringMatching(/^ANALYSIS_PER_TENANT: /)]);
});
