import type { ImapFlow } from "imapflow";
import PQueue from "p-queue";
import { CONNECT_MS, hostOf, type Network, READ_MS } from "../../net/network.ts";
import { failureAt, limited, SILENCE_MS } from "../remote.ts";
import { Unreachable } from "../source.ts";

interface Account {
  url: string;
  username: string;
  password: string;
  certificate?: string;
  allow_plaintext: boolean;
}

export type Session = ReturnType<typeof sessionWith>;

const IDLE_MS = 30_000;
const TURN_MS = 10 * 60_000;

/** One connection, used in turns and kept for a while: providers limit both logins and open connections. */
export function sessionWith(account: Account, network: Network) {
  const url = new URL(account.url);
  const server = `${url.protocol}//${url.host}`;
  const turns = new PQueue({ concurrency: 1 });
  let client: ImapFlow | undefined;
  let idle: NodeJS.Timeout | undefined;

  function close() {
    clearTimeout(idle);
    client?.close();
    client = undefined;
  }

  async function connected(signal: AbortSignal): Promise<ImapFlow> {
    if (client?.usable) return client;
    const [{ ImapFlow }, lookup] = await Promise.all([import("imapflow"), network.pin(url)]);
    signal.throwIfAborted();
    const secure = url.protocol === "imaps:";
    const opening = new ImapFlow({
      ...{ host: hostOf(url), port: Number(url.port) || (secure ? 993 : 143), secure },
      ...(!secure && !account.allow_plaintext && { doSTARTTLS: true }),
      // These options reach the socket whether or not it starts with TLS.
      tls: { lookup, ca: account.certificate },
      auth: { user: account.username, pass: account.password },
      ...{ connectionTimeout: 2 * CONNECT_MS, greetingTimeout: READ_MS, socketTimeout: SILENCE_MS },
      ...{ logger: false, disableAutoIdle: true, clientInfo: { name: "xixo" } },
    });
    // The command that is under way fails too.
    client = opening.on("error", () => undefined);
    await opening.connect();
    return opening;
  }

  function failureOf(error: unknown): Unreachable {
    const { authenticationFailed, tlsFailed, code, responseStatus } = error as Record<string, string | undefined>;
    if (authenticationFailed) return new Unreachable(`${server} refused the user name or the password.`);
    if (tlsFailed && !code) return new Unreachable(`${server} does not offer STARTTLS, so the password was not sent.`);
    return failureAt(server, error, responseStatus);
  }

  /** Gives `work` the connection to itself. IMAP cannot take a command back, so aborting closes the connection. */
  const use = <T>(work: (client: ImapFlow) => Promise<T>, signal?: AbortSignal) =>
    turns.add(async () => {
      const limit = limited(signal, TURN_MS);
      clearTimeout(idle);
      limit.addEventListener("abort", close);
      try {
        limit.throwIfAborted();
        const result = await work(await connected(limit));
        idle = setTimeout(close, IDLE_MS).unref();
        return result;
      } catch (error) {
        close();
        throw failureOf(error);
      } finally {
        limit.removeEventListener("abort", close);
      }
    });

  return { use, close };
}
