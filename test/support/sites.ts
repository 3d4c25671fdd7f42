// Web servers on loopback, and a network in which made-up names lead to them.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "@jest/globals";
import { createNetwork } from "../../src/net/network.ts";

/** Counts as public in `networkOf`. */
export const PUBLIC = "127.0.0.1";
/** Is refused there. It is written this way so that, if the check failed, it too would lead to the test's own server. */
export const PRIVATE = "::ffff:127.0.0.1";

/** Each name has a list of answers, given in turn until the last. Nothing is really looked up. */
export function networkOf(names = {}, policy = {}) {
  const asked = Array.of<string>();
  const known = { "public.test": [PUBLIC], "private.test": [PRIVATE], ...names };
  function resolve(host) {
    const answers = known[host] ?? [[]];
    const answer = answers[asked.filter((name) => name === host).length] ?? answers.at(-1);
    asked.push(host);
    return Promise.resolve([answer].flat().map((address) => ({ address, family: address.includes(":") ? 6 : 4 })));
  }
  return { asked, ...createNetwork({ resolve, isPublic: (address) => address === PUBLIC, ...policy }) };
}

export const answer =
  (body, headers = {}, status = 200) =>
  (response) =>
    response.writeHead(status, headers).end(body);
export const html = (markup) => answer(markup, { "content-type": "text/html; charset=utf-8" });
export const redirect = (location) => answer("", { location }, 302);
export const neverEnding = (response) => response.writeHead(200, { "content-type": "text/html" }).write("<p>Wait");
/** Writes to the socket what no server library would. */
export const raw = (text) => (response) => response.socket.end(text);

/** A server for one test file. Its paths are given as they are needed. */
export async function useSite(tls?) {
  const routes = new Map();
  const requests = Array.of<{ path?: string; host?: string; servername?: string }>();
  function handle(request, response) {
    requests.push({ path: request.url, host: request.headers.host, servername: request.socket.servername });
    (routes.get(request.url.split("?")[0]) ?? answer("Not here", {}, 404))(response, request);
  }
  const server = tls ? createSecureServer(tls, handle) : createServer(handle);
  afterAll(() => server.close().closeAllConnections());
  await once(server.listen(0, PUBLIC), "listening");
  const { port } = server.address() as AddressInfo;
  const origin = (host = PUBLIC) => `${tls ? "https" : "http"}://${host}:${port}`;

  return {
    ...{ server, port, origin, requests },
    hits: (path) => requests.filter((request) => request.path?.split("?")[0] === path).length,
    /** Answers at a path, and gives its URL. */
    serve(path, respond, host?) {
      routes.set(path.split("?")[0], respond);
      return origin(host) + path;
    },
  };
}

/** A self-signed certificate, for a subject such as DNS:public.test. */
export function useCertificate(subject) {
  const folder = mkdtempSync(join(tmpdir(), "xixo-certificate-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const [key, file] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const making = `req -x509 -newkey rsa:2048 -nodes -subj /CN=xixo -addext subjectAltName=${subject}`.split(" ");
  execFileSync("openssl", [...making, "-keyout", key, "-out", file], { stdio: "ignore" });
  return { file, key: readFileSync(key), cert: readFileSync(file) };
}
