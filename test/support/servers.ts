// Real servers on loopback, each for one test file.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { afterAll, beforeAll } from "@jest/globals";
import getPort from "get-port";
import { until } from "./service.ts";

const answers = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => resolve(socket.destroy())).on("error", () => resolve(false));
  });

/** Runs the program that `command` gives for a port and a folder. */
export function useServer(command) {
  const server = { port: 0, folder: mkdtempSync(join(tmpdir(), "xixo-server-")) };
  let stop;
  beforeAll(async () => {
    server.port = await getPort();
    const { program, args, ...options } = await command(server);
    const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"], ...options });
    let said = "";
    child.stderr.on("data", (chunk) => (said += chunk));
    const exited = once(child, "exit");
    stop = () => child.kill() && exited;
    const failed = exited.then(() => Promise.reject(new Error(`${program} stopped: ${said}`)));
    await Promise.race([failed, until(() => child.exitCode !== null || answers(server.port))]);
  });
  afterAll(async () => {
    await stop?.();
    await rm(server.folder, { recursive: true, force: true, maxRetries: 3 });
  });
  return server;
}

/** Gives a function that makes a server listen on loopback until the file's tests end, and returns its port. */
export function useListening() {
  const stops = Array.of<() => unknown>();
  afterAll(() => stops.forEach((stop) => stop()));
  return async (server) => {
    server.on("connection", (socket) => stops.push(() => socket.destroy()));
    stops.push(() => server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    return (server.address() as AddressInfo).port;
  };
}

function forward(near, port) {
  const far = connect({ port, host: "127.0.0.1", noDelay: true });
  for (const socket of [near, far]) socket.on("error", () => [near.destroy(), far.destroy()]);
  near.on("close", () => far.destroy());
  near.pipe(far).pipe(near);
}

/** Writes a key.pem and a cert.pem that it signs itself, for a host. */
export function certify(host, options) {
  const key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem";
  const name = `-subj /CN=${host} -addext subjectAltName=DNS:${host}`;
  execFileSync("openssl", `req -x509 ${key} ${name} -out cert.pem`.split(" "), { ...options, stdio: "ignore" });
  const [keyFile, file] = ["key.pem", "cert.pem"].map((one) => join(options.cwd, one));
  return { file, key: readFileSync(keyFile, "utf8"), cert: readFileSync(file, "utf8") };
}

/** Puts TLS for localhost before a URL. `environment` makes the service trust the certificate. */
export function useHttps() {
  const [cwd, listening] = [mkdtempSync(join(tmpdir(), "xixo-tls-")), useListening()];
  afterAll(() => rm(cwd, { recursive: true }));
  const { file, ...identity } = certify("localhost", { cwd });
  async function before(url) {
    const { port, pathname } = new URL(url);
    return `https://localhost:${await listening(createTlsServer(identity, (near) => forward(near, port)))}${pathname}`;
  }
  return { before, environment: { NODE_EXTRA_CA_CERTS: file, GIT_SSL_CAINFO: file } };
}

/** Gives a function that opens a way to a port. That way can be cut, and counts what is sent along it. */
export function useRelays() {
  const listening = useListening();
  return async (target) => {
    const open = new Set<Socket>();
    let [sent, isUp] = ["", true];
    const relay = createServer({ noDelay: true }, (near) => {
      if (!isUp) return void near.resetAndDestroy();
      open.add(near);
      near.on("data", (chunk) => (sent += chunk.toString("latin1", 0, 2000)));
      forward(near, target);
    });
    return {
      port: await listening(relay),
      count: (pattern) => sent.match(pattern)?.length ?? 0,
      up: () => (isUp = true),
      down: () => {
        isUp = false;
        for (const socket of open) socket.destroy();
      },
    };
  };
}

/** A resolver that knows every name as loopback, and is the only one that knows a name under .test. */
export const resolve = () => Promise.resolve([{ address: "127.0.0.1", family: 4 }]);
