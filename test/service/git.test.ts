import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "@jest/globals";
import { BASIC, TOKEN, useGitServer } from "../support/git-server.ts";
import { resolve, useHttps, useListening } from "../support/servers.ts";
import { sourceContract, walked, whyUnreachable } from "../support/source-contract.ts";

const serve = useGitServer();
const listening = useListening();
const { before, environment } = useHttps();
const refused = { token: "not-the-token" };
const { service, connect } = sourceContract({
  type: "git",
  open: () => serve(),
  overOnePage: 1001,
  refused,
  environment,
});

test("a branch's files are listed by blob id, without links and submodules, and found without a walk", async () => {
  const { root, git, put, settings } = await serve();
  await put({ main: "x" });
  git("switch", "--quiet", "--orphan", "papers");
  symlinkSync("elsewhere", join(root, "link.txt"));
  await put({ "Küche/*a\tb": "alpha" });
  git("update-index", "--add", "--cacheinfo", `160000,${git("rev-parse", "main")},module`);
  git("commit", "--quiet", "--message=Add a submodule");
  git("symbolic-ref", "HEAD", "refs/heads/main");

  const path = "Küche/*a\tb.txt";
  const entry = { path, version: git("rev-parse", `papers:${path}`) };
  const source = connect({ ...settings, branch: "papers" });
  expect([await source.find(path), await text(await source.read(path))]).toEqual([entry, "alpha"]);
  expect((await walked(source)).entries).toEqual([entry]);
  for (const other of ["link.txt", "module", "Küche", "../main.txt"]) expect(await source.find(other)).toBeUndefined();
  expect(await whyUnreachable(connect({ ...settings, branch: "lost" }).check())).toContain("no branch lost");
});

test("a rewritten branch is followed, and a deleted cache is made again", async () => {
  const { git, put, settings } = await serve();
  await put({ one: "x" });
  await put({ two: "x" });
  const source = connect(settings);
  await walked(source);
  git("reset", "--quiet", "--hard", "HEAD~");
  expect((await walked(source)).paths).toEqual(["one.txt"]);
  rmSync(join(source.dataDir, "cache"), { recursive: true });
  expect(await text(await source.read("one.txt"))).toBe("x");
});

test("a clone that lacks the version which another worker has synced catches up at once", async () => {
  const { git, put, settings } = await serve();
  await put({ one: "old" });
  const source = connect(settings);
  await walked(source);
  await put({ one: "new" });
  const version = git("rev-parse", "main:one.txt");
  expect(await source.find("one.txt", version)).toEqual({ path: "one.txt", version });
});

test("each tenant has a cache of its own, with no token in it, and only http and https are taken", async () => {
  const { put, root, settings } = await serve();
  await put({ one: "walrus" });
  for (const api of [await service.tenant(), await service.tenant()]) {
    await api.attach("git", "code", settings);
    await api.sync("code");
    const files = readdirSync(join(service.folder, "cache", api.id), { recursive: true, withFileTypes: true });
    const kept = files.filter((one) => one.isFile()).map((one) => readFileSync(join(one.parentPath, one.name)));
    expect(["bare = true", TOKEN, BASIC].map((one) => Buffer.concat(kept).includes(one))).toEqual([true, false, false]);
    await expect(api.attach("git", "local", { url: `file://${root}` })).rejects.toThrow("422");
  }
});

test("git connects to the address that was checked", async () => {
  const { put, settings, port } = await serve();
  await put({ one: "x" });
  const origin = `http://git.test:${port}`;
  const source = connect({ ...settings, url: `${origin}/.git` }, { resolve, privateOrigins: [origin] });
  expect((await walked(source)).paths).toEqual(["one.txt"]);
});

test("a redirect is followed only to an address that passes, and without the token", async () => {
  const { put, port, count } = await serve({ isPublic: true });
  await put({ one: "x" });
  const moved = createServer(({ url }, response) =>
    response.writeHead(301, { location: `http://127.0.0.1:${port}/.git${url}` }).end(),
  );
  const url = `http://127.0.0.1:${await listening(moved)}`;
  const why = await whyUnreachable(connect({ url, token: TOKEN }, { privateOrigins: [url] }).check());
  expect([why, count(/GET/g)]).toEqual([expect.stringContaining("private"), 0]);
  expect([(await walked(connect({ url, token: TOKEN }))).paths, count(/authorization/gi)]).toEqual([["one.txt"], 0]);
});

test("over https, the certificate must be for the host's name", async () => {
  const [api, { put, settings }] = await Promise.all([service.tenant(), serve()]);
  await put({ one: "walrus" });
  const url = await before(settings.url);
  const unnamed = await api.attach("git", "unnamed", { ...settings, url: url.replace("localhost", "127.0.0.1") });
  expect(unnamed.problem).toContain("ERR_TLS_CERT_ALTNAME_INVALID");
  await api.attach("git", "named", { ...settings, url });
  expect(await api.sync("named")).toMatchObject({ status: "done", seen: 1 });
});
