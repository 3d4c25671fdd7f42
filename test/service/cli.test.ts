// The `xixo` command, run as a process against a real service.
import { mkdtempSync, realpathSync } from "node:fs";
import { rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { execa } from "execa";
import fc from "fast-check";
import { asJson, bold, render } from "../../src/cli/client/terminal.ts";
import { ALLOW_LOOPBACK, withBackend } from "../support/backends.ts";
import { writeFiles } from "../support/folders.ts";
import { failure, SUMMARY } from "../support/model-server.ts";
import { useService } from "../support/service.ts";
import { answer, useSite } from "../support/sites.ts";

const service = useService({ ...ALLOW_LOOPBACK, XIXO_MAX_UPLOAD_MB: "1" });
const site = await useSite();
const home = realpathSync(mkdtempSync(join(tmpdir(), "xixo-home-")));
afterAll(() => rm(home, { recursive: true }));

const MAIN = resolve("dist/cli/main.js");
const ACTIVE = /[^\P{Cc}\t\n]|\p{Bidi_Control}|[\u2028\u2029]/u;
const HOSTILE = "\x1b]0;owned\x07\x1b[2J\u009b31m\u202e";

const shell = (changes = {}) => {
  const env = { PATH: process.env.PATH, HOME: home, XIXO_DATA_DIR: service.folder, ...changes };
  return execa({ cwd: home, env, extendEnv: false, reject: false });
};
const xixo = (args, changes = {}, options = {}) => shell(changes)(process.execPath, [MAIN, ...args], options);
const json = async (args, changes = {}) => JSON.parse((await xixo([...args, "--json"], changes)).stdout);

test("with no flags, a folder is added and then found, and a bad file stops no other", async () => {
  await writeFiles(home, {
    "papers/2023/bill.txt": "The walrus was paid in March.",
    "papers/2024/bill.txt": "The walrus was paid in June.",
    "papers/2024/film.bin": Buffer.alloc(3 * 1024 * 1024),
    "papers/empty.txt": "",
    "papers/.git/config": "clutter",
    "papers/Thumbs.db": "clutter",
    "other/papers/2023/bill.txt": "The walrus was never paid.",
  });
  await symlink("..", join(home, "papers/2023/loop"));

  const added = await xixo(["add", "papers", "missing.txt"]);
  expect([added.exitCode, added.stderr]).toEqual([1, ""]);
  expect(added.stdout).toMatch(
    /✓ papers\/2023\/bill.txt {2}feed \d+, text\/plain, 29 B\n {2}The walrus was paid in March/,
  );
  expect(added.stdout).toMatch(/✗ papers\/2024\/film.bin\n {2}The file is over the limit/);
  expect(added.stdout).toMatch(/✗ missing.txt\n.*no such file/);
  expect(added.stdout).toContain("3 added, 2 failed.\nSkipped 3 ");

  await writeFiles(home, { "papers/2023/bill.txt": "The walrus was paid in April." });
  const again = await xixo(
    ["add", "papers/2023", "../papers/2023", "../papers/empty.txt"],
    {},
    { cwd: join(home, "other") },
  );
  expect(again.stdout.match(/\S+(?= {2}feed.*earlier version)/g)).toEqual(["../papers/2023/bill.txt"]);
  expect([again.exitCode, again.stdout]).toEqual([0, expect.stringContaining("2 added, 1 already there.")]);
  expect((await service.owner.get("/feeds")).feeds.map(({ path }) => path).sort()).toEqual([
    "other/papers/2023/bill.txt",
    "papers/2023/bill.txt",
    "papers/2024/bill.txt",
    "papers/empty.txt",
  ]);
  const clash = await json(["add", "--no-wait", "--under", "x", "papers/2023/bill.txt", "papers/2024/bill.txt"]);
  expect(clash.results[1].error).toBe("It would replace papers/2023/bill.txt at x/bill.txt.");

  const found = await xixo(["search", "walrus", "june", "--mime", "text/*", "--type", "file", "--from", "2000-01-01"]);
  expect(found.stdout).toMatch(/^bill.txt {2}feed \d+\n {2}The «walrus» was paid in «June».$/);
  expect((await xixo(["search", "walrus", "--tag", "absent"])).exitCode).toBe(5);
});

test("a file that was renamed is kept when a new one takes its old name", async () => {
  const api = await service.tenant();
  const add = () => xixo(["add", "--no-wait", "scans"], { XIXO_TOKEN: api.token });
  await writeFiles(home, { "scans/scan.txt": "The invoice." });
  await add();
  await writeFiles(home, { "scans/invoice.txt": "The invoice.", "scans/scan.txt": "The letter." });
  expect((await add()).stdout).toMatch(/scans\/scan.txt.*earlier version/);
  const { feeds } = await api.get("/feeds");
  expect(feeds.map(({ path, size }) => [path, size])).toEqual([
    ["scans/invoice.txt", 12],
    ["scans/scan.txt", 11],
  ]);
});

test("a note and a URL are added, and what they say cannot act on the terminal", async () => {
  const body = `narwhal ${HOSTILE} tusk\n${"more\n".repeat(50_000)}`;
  const url = site.serve("/menu.txt", answer("Herring on Fridays", { "content-type": "text/plain" }));
  const added = await xixo(["add", "-", url, "--title", `Keys ${HOSTILE}`], {}, { input: body });
  expect([added.exitCode, added.stdout]).toEqual([0, expect.stringContaining("Herring on Fridays")]);

  const [{ feed_id }] = (await service.owner.get("/search?q=narwhal")).results;
  const commands = [["search", "narwhal"], ["show", feed_id], ["show", feed_id, "--text", "--json"], [`--${HOSTILE}`]];
  const [found, shown, text, refused] = await Promise.all(commands.map((args) => xixo(args)));
  expect([found.stdout, shown.stdout]).toEqual([
    expect.stringContaining("tusk"),
    expect.stringMatching(/Stored +files: notes/),
  ]);
  expect(JSON.parse(text.stdout).text).toBe(await service.owner.get(`/feeds/${feed_id}/text`));
  expect([added.stdout, found.stdout, shown.stdout, text.stdout, refused.stderr].join("")).not.toMatch(ACTIVE);
  expect(refused.exitCode).toBe(2);

  const piped =
    await shell()`bash -o pipefail -c ${'"$@" | head -n 1'} - ${process.execPath} ${MAIN} show ${feed_id} --text`;
  expect(piped).toMatchObject({ exitCode: 0, stderr: "", stdout: expect.stringMatching(/^narwhal .* tusk$/) });
  expect(piped.stdout).not.toMatch(ACTIVE);
});

test("no text prints a control or a bidi override, and JSON keeps its value", () => {
  const active = fc.constantFrom(...Array.from(`${HOSTILE}\0\b\r\n\x7f\u0085\u009d\u061c\u200f\u2028\u2066\u2069`));
  const text = fc.string({ unit: fc.oneof(active, fc.string({ unit: "binary", maxLength: 1 })) });
  const terminal = Object.assign(Object.create(process.stdout), { isTTY: true, getColorDepth: () => 8 });
  fc.assert(
    fc.property(text, text, (one, other) => {
      const printed = render([one, bold(other)], terminal)
        .replace("\x1b[1m", "")
        .replace("\x1b[22m", "");
      expect(printed + asJson({ [one]: other }).replaceAll("\n", "")).not.toMatch(
        new RegExp(`\n|${ACTIVE.source}`, "u"),
      );
      expect(JSON.parse(asJson([one]))).toEqual([one]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a folder is attached once, and can be searched when its sync returns", async () => {
  await writeFiles(home, { "Mes Reçus/a.txt": "puffin one", "Mes Reçus/b.txt": "puffin two" });
  expect(await json(["sync", "Mes Reçus"])).toMatchObject({ resource: "mes-recus", status: "done", seen: 2 });
  expect((await service.owner.found("puffin")).sort()).toEqual(["a.txt", "b.txt"]);
  const [again, unknown] = await Promise.all([json(["sync", "./Mes Reçus/", "--no-wait"]), xixo(["sync", "nothing"])]);
  expect([again.resource, unknown.exitCode]).toEqual(["mes-recus", 5]);
});

test("a failed summary is reported and replayed, and an answer names its sources", async () => {
  const { api, machine } = await withBackend(
    service,
    { models: { fast: "small", smart: "large", agent: "large" } },
    { answer: () => failure(400, "out of ink") },
  );
  const as = { XIXO_TOKEN: api.token };
  await writeFile(join(home, "boiler.txt"), "The boiler warranty ends in spring. ".repeat(10));
  const [{ feed_id, analysis_id, failed_steps }] = (await json(["add", "boiler.txt"], as)).results;
  expect(failed_steps[0]).toMatchObject({ step: "summary", message: expect.stringContaining("out of ink") });
  const advice = /xixo (replay --step summary .*)/.exec((await xixo(["status"], as)).stdout)?.[1];
  expect((await xixo(["replay", analysis_id], as)).exitCode).toBe(1);

  machine.answer = () => undefined;
  expect(await json(advice?.split(" "), as)).toEqual({ queued: 1 });
  const replayed = await xixo(["replay", analysis_id], as);
  expect([replayed.exitCode, replayed.stdout]).toEqual([0, expect.stringContaining(SUMMARY.summary)]);

  const title = JSON.stringify({ title: "Boiler", summary: "When its warranty ends." });
  machine.answer = ({ prompt }) => (prompt.startsWith("You title") ? title : `In spring ${HOSTILE} [feed ${feed_id}].`);
  const asked = await xixo(["ask", "When", "does the boiler warranty end?"], as);
  expect(asked.stdout).toMatch(new RegExp(`^In spring [^]*\n\n {2}\\[feed ${feed_id}\\] {2}boiler.txt$`));
  expect(asked.stdout).not.toMatch(ACTIVE);
  const followed = await json(["ask", "--continue", "Is the boiler warranty certain?"], as);
  expect((await api.get(`/asks/${followed.feed_id}`)).exchanges).toHaveLength(2);
});

test("a token does only what its scopes allow, until it is revoked", async () => {
  const as = { XIXO_URL: service.owner.url, XIXO_TOKEN: (await xixo(["token", "create", "reader"])).stdout };
  const [reading, writing, { tokens }] = await Promise.all([
    xixo(["status"], as),
    xixo(["add"], as, { input: "a note" }),
    json(["token", "list"]),
  ]);
  expect([reading.exitCode, writing.exitCode]).toEqual([0, 4]);
  await xixo(["token", "revoke", tokens.find(({ name }) => name === "reader").id]);
  expect(await json(["status"], as)).toEqual({ error: { code: "token", message: "The token is not known." } });
});

test("the local token goes to no other address, nor to the port of a service that has crashed", async () => {
  const other = site.origin();
  const heard = site.requests.length;
  const crashed = join(home, "crashed");
  await writeFiles(crashed, {
    token: "owner",
    address: `${other}\n${process.pid}\n`,
    "xixo.pid": `${process.pid}\nlong ago`,
  });
  const [elsewhere, stale] = await Promise.all([
    xixo(["status", "--url", other]),
    xixo(["status"], { XIXO_DATA_DIR: crashed }),
  ]);
  expect([elsewhere.exitCode, stale.exitCode, site.requests.length]).toEqual([4, 3, heard]);
  expect(stale.stderr).toContain("Start it with `xixo serve`");
});

test("the doctor names each problem with its fix, whether or not the service runs", async () => {
  await writeFiles(home, { "drive/a.txt": "soon gone" });
  await service.owner.attach(
    "filesystem",
    "drive",
    { root: join(home, "drive"), watch: false },
    { sync_seconds: null },
  );
  await rm(join(home, "drive"), { recursive: true });
  const taken = { PORT: new URL(service.owner.url).port, TEMPORAL_ADDRESS: "127.0.0.1:1" };
  const [up, down] = await Promise.all([
    json(["doctor"]),
    json(["doctor"], { ...taken, XIXO_DATA_DIR: join(home, "unused"), PATH: home }),
  ]);
  const problems = ({ checks }) =>
    Object.fromEntries(checks.flatMap(({ name, state, fix }) => (state === "problem" ? [[name, fix]] : [])));
  expect(Object.keys(problems(up))).toEqual(["Resource drive"]);
  expect(up.checks).toContainEqual({ name: "tesseract", state: "ok", found: expect.stringMatching(/^\d+\.\d+/) });
  expect(problems(down)).toMatchObject({
    tesseract: expect.stringContaining("install tesseract"),
    PORT: expect.stringContaining("already in use"),
    Service: expect.stringContaining("xixo serve"),
  });
});
