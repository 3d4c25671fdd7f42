import { type Agent, Agent as HttpAgent, type ClientRequestArgs } from "node:http";
import { Agent as HttpsAgent } from "node:https";
import { isIPv6, type Socket } from "node:net";
import { CONNECT_MS, type Network } from "../net/network.ts";
import { SILENCE_MS } from "./remote.ts";

/** Node has these methods, and its types leave them out. */
interface Connecting {
  createConnection(options: ClientRequestArgs, done?: (error: unknown, socket?: Socket) => void): Socket | undefined;
  reuseSocket(socket: Socket, request: unknown): void;
}

/** For a library that takes Node's agents: each connection passes the address check, and ends when it falls silent. */
export function checkedAgents({ pin }: Network) {
  function checked(protocol: string, agent: Agent): Agent {
    const hooks = agent as unknown as Connecting;
    const [connect, reuse] = [hooks.createConnection.bind(agent), hooks.reuseSocket.bind(agent)];

    async function open(options: ClientRequestArgs) {
      const host = options.host ?? "";
      const lookup = await pin(new URL(`${protocol}//${isIPv6(host) ? `[${host}]` : host}:${options.port ?? ""}`));
      const socket = connect({ ...options, lookup }) as Socket;
      return socket
        .setTimeout(CONNECT_MS)
        .once("connect", () => socket.setTimeout(SILENCE_MS))
        .on("timeout", () => socket.destroy(Object.assign(new Error("It fell silent."), { code: "ETIMEDOUT" })));
    }

    hooks.createConnection = (options, done) => void open(options).then((socket) => done?.(null, socket), done);
    // An idle socket is given the server's keep-alive time, which would otherwise hold for the next request too.
    hooks.reuseSocket = (socket, request) => reuse(socket.setTimeout(SILENCE_MS), request);
    return agent;
  }

  const pooled = { keepAlive: true, timeout: SILENCE_MS };
  return { httpAgent: checked("http:", new HttpAgent(pooled)), httpsAgent: checked("https:", new HttpsAgent(pooled)) };
}
