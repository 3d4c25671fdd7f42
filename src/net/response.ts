// One GET on a connection of its own. fetch would not do: it hides a body that runs on past its Content-Length, and
// gives the first part of the file as if that were all.
import { type ClientRequest, type IncomingMessage, request } from "node:http";
import { addAbortSignal } from "node:stream";
import { connectionFailure, NotRetrieved } from "./failures.ts";
import type { Network } from "./network.ts";

const HEADERS = { "user-agent": "Mozilla/5.0 (compatible; xixo)", accept: "*/*", "accept-encoding": "gzip, br" };
/** Any interim replies, and the headers of the final one. */
const HEAD = /^(?:HTTP\/\S+ 1\d\d[^]*?\n\r?\n)*[^]*?\n\r?\n/;
const MAX_HEAD = 64 * 1024;
/** Some servers end a body with a line break that they do not count. */
const STRAY_BYTES = 2;

export type Reply = Awaited<ReturnType<typeof get>>;

/** A request whose server switches protocols just closes, with neither a response nor an error. */
export const responseTo = (sent: ClientRequest) =>
  new Promise<IncomingMessage>((resolve, reject) =>
    sent.on("response", resolve).on("error", reject).on("close", reject),
  );

/** `readMs` is how long the server may be silent. Call `close` when done with the reply. */
export async function get(network: Network, url: URL, { readMs, signal }: { readMs: number; signal: AbortSignal }) {
  function fail(error: unknown): never {
    throw connectionFailure(url, error);
  }
  const socket = addAbortSignal(signal, await network.connect(url).catch(fail));
  let [start, received] = ["", 0];
  let failure: Error | undefined;

  const sent = request({
    path: url.pathname + url.search,
    headers: { ...HEADERS, host: url.host },
    maxHeaderSize: MAX_HEAD,
    createConnection: () => socket,
  }).on("error", (error) => (failure = connectionFailure(url, error)));
  socket.prependListener("data", (chunk: Buffer) => {
    if (received < MAX_HEAD) start += chunk.toString("latin1");
    received += chunk.length;
  });
  socket.setTimeout(readMs, () =>
    socket.destroy(new NotRetrieved(`${url.origin} sent nothing for ${readMs / 1000} seconds.`)),
  );
  const response = await responseTo(sent.end()).catch(fail);
  const length = Number(response.headers["content-length"] ?? NaN);
  const falseLength = (amount: string) =>
    new NotRetrieved(`${url.origin} sent ${amount} than its Content-Length said.`);

  async function* body(): AsyncGenerator<Buffer> {
    try {
      yield* response as AsyncIterable<Buffer>;
    } catch (error) {
      throw failure ?? (Number.isNaN(length) ? connectionFailure(url, error) : falseLength("less"));
    }
    // A body with no length and no chunks ends when its connection does, for whatever reason.
    if (failure && Number.isNaN(length) && !response.headers["transfer-encoding"]) throw failure;
    const headBytes = HEAD.exec(start)?.[0].length ?? Infinity;
    if (received - headBytes > length + STRAY_BYTES) throw falseLength("more");
  }

  const { statusCode: status = 0, headers } = response;
  return { status, headers, length, body, close: () => void socket.destroy() };
}
