// The proxy through which a browser reaches anything. The browser looks up no name itself, so the address that is
// checked here is the one that is connected to.
import { once } from "node:events";
import { createServer, type IncomingMessage, request as send, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { connectionFailure } from "./failures.ts";
import { dial, httpUrl, type Network, READ_MS, RefusedAddress } from "./network.ts";
import { responseTo } from "./response.ts";

/** The status text of the proxy's own replies, as against a server's. */
export const NOT_FORWARDED = "Not Forwarded";

const statusFor = (error: unknown) => (error instanceof RefusedAddress ? 403 : 502);
const ignore = () => undefined;

/** Listens on loopback until it is closed. `onFailure` hears of each connection that was refused or did not work. */
export async function openEgress(network: Network, onFailure: (url: URL, failure: Error) => void) {
  const open = new Set<Duplex>();

  function track<S extends Duplex>(socket: S): S {
    open.add(socket.on("error", ignore).on("close", () => open.delete(socket)));
    if (!server.listening) socket.destroy();
    return socket;
  }

  async function reach(url: URL, connecting: Promise<Socket>): Promise<Socket> {
    const socket = await connecting.catch((error: unknown) => {
      onFailure(url, connectionFailure(url, error));
      throw error;
    });
    return track(socket.setTimeout(READ_MS, () => socket.destroy()));
  }

  async function forward(request: IncomingMessage, response: ServerResponse) {
    const url = httpUrl(request.url ?? "");
    const socket = await reach(url, network.connect(url));
    response.on("close", () => socket.destroy());
    const { "proxy-connection": _, ...headers } = request.headers;
    const onward = send({
      method: request.method,
      path: url.pathname + url.search,
      headers,
      createConnection: () => socket,
    });
    request.pipe(onward.on("error", (error) => onFailure(url, connectionFailure(url, error))));
    const reply = await responseTo(onward);
    pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.rawHeaders), ignore);
  }

  /** A tunnel carries https or a WebSocket and does not say which, so its origin may be listed with either scheme. */
  async function tunnel({ url: authority = "" }: IncomingMessage, browser: Duplex, head: Buffer) {
    const [secure, plain] = [httpUrl(`https://${authority}`), httpUrl(`http://${authority}`)];
    const pinning = network
      .pin(secure)
      .catch((error: unknown) => network.pin(plain).catch(() => Promise.reject(error as Error)));
    const socket = await reach(
      secure,
      pinning.then((lookup) => dial(plain, lookup)),
    );
    browser.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.write(head);
    pipeline(browser, socket, browser, ignore);
  }

  const server = createServer({ maxHeaderSize: 256 * 1024 })
    .on("connection", track)
    .on("request", (request, response) => {
      forward(request, response).catch((error: unknown) => response.writeHead(statusFor(error), NOT_FORWARDED).end());
    })
    .on("connect", (request, browser, head) => {
      tunnel(request, browser, head).catch((error: unknown) =>
        browser.end(`HTTP/1.1 ${statusFor(error)} ${NOT_FORWARDED}\r\n\r\n`),
      );
    });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const socket of open) socket.destroy();
    },
  };
}
