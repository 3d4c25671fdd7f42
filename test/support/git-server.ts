import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterAll } from "@jest/globals";
import { writeFiles } from "./folders.ts";
import { useListening, useRelays } from "./servers.ts";
import { asTextFiles } from "./source-contract.ts";

export const TOKEN = "token-of-the-repository";
export const BASIC = btoa(`x-access-token:${TOKEN}`);

const ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

/** Passes a request to `git http-backend`, as a web server would. */
async function backend(root, request, response) {
  const { pathname, search } = new URL(request.url, "http://localhost");
  const { "content-type": type, "content-encoding": encoding, "git-protocol": protocol } = request.headers;
  const env = {
    ...{ ...ENV, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: "1", GIT_PROTOCOL: protocol },
    ...{ REQUEST_METHOD: request.method, PATH_INFO: pathname, QUERY_STRING: search.slice(1) },
    ...{ CONTENT_TYPE: type, HTTP_CONTENT_ENCODING: encoding },
  };
  const child = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
  request.pipe(child.stdin.on("error", () => undefined));
  const output = await buffer(child.stdout);
  const end = output.indexOf("\r\n\r\n");
  const lines = output.toString("latin1", 0, end).split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  response.writeHead(parseInt(Status), headers).end(output.subarray(end + 4));
}

/** Gives a function that serves a new repository, which asks for the token unless it is public. */
export function useGitServer() {
  const folder = mkdtempSync(join(tmpdir(), "xixo-git-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const [listening, relayTo] = [useListening(), useRelays()];

  return async ({ isPublic = false } = {}) => {
    const root = mkdtempSync(join(folder, "repository-"));
    const author = ["-c", "user.name=Ines", "-c", "user.email=ines@example.org"];
    const git = (...args) => String(execFileSync("git", [...author, ...args], { cwd: root, env: ENV })).trim();
    git("init", "--quiet", "--initial-branch=main");
    const commit = () => [git("add", "--all"), git("commit", "--quiet", "--message=Change")];

    const server = createServer((request, response) => {
      if (isPublic || request.headers.authorization === `Basic ${BASIC}`) void backend(root, request, response);
      else response.writeHead(401, { "www-authenticate": "Basic" }).end();
    });
    const relay = await relayTo(await listening(server));
    return {
      ...{ ...relay, root, git, settings: { url: `http://127.0.0.1:${relay.port}/.git`, token: TOKEN } },
      put: (items) => writeFiles(root, asTextFiles(items)).then(commit),
      remove: (name) => [git("rm", "--quiet", `${name}.txt`), commit()],
      reads: () => relay.count(/command=fetch/g),
    };
  };
}
