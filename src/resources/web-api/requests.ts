// A fetch with limits, to give to a service's client library.
import { codeOf, MAX_REDIRECTS, type Network, REDIRECTS, RefusedAddress } from "../../net/network.ts";
import { Unreachable } from "../source.ts";

export interface Limits {
  signal: AbortSignal;
  /** For one request, from connecting to its last byte. */
  seconds?: number;
  /** For one reply, once it is decompressed. */
  megabytes?: number;
  /** Lets a redirect lead to another origin. Only for requests that carry no secret. */
  roams?: boolean;
}

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

const USER_AGENT = "xixo (a self-hosted catalog)";

export function limited(network: Network, { signal, seconds = 60, megabytes = 20, roams = false }: Limits): Fetch {
  return async (url, init) => {
    const { origin } = new URL(url);
    const timeLimit = AbortSignal.timeout(seconds * 1000);

    function fail(cause: unknown): never {
      signal.throwIfAborted();
      if (cause instanceof Unreachable) throw cause;
      if (cause instanceof RefusedAddress) throw new Unreachable(cause.message);
      const why = timeLimit.aborted ? `in ${seconds} seconds` : `(${codeOf(cause) ?? "no reply"})`;
      throw new Unreachable(`${origin} did not answer ${why}.`, { cause });
    }

    async function send(to: URL, redirects = 0): Promise<Response> {
      const headers = new Headers(init?.headers);
      headers.set("user-agent", USER_AGENT);
      const signals = [signal, timeLimit, ...(init?.signal ? [init.signal] : [])];
      const request = { ...init, headers, redirect: "manual", signal: AbortSignal.any(signals) } as const;
      const response = await network.patientFetch(to, request).catch(async (error: unknown) => {
        // Called from another realm, as under Jest, fetch keeps only the words of a refusal.
        if (!request.signal.aborted && !codeOf(error)) await network.pin(to);
        throw error;
      });
      const location = response.headers.get("location");
      if (!location || !REDIRECTS.includes(response.status)) return response;

      await response.body?.cancel();
      const next = new URL(location, to);
      if (redirects === MAX_REDIRECTS) throw new Unreachable(`${origin} redirects more than ${MAX_REDIRECTS} times.`);
      if (next.origin === origin || (roams && /^https?:$/.test(next.protocol))) return send(next, redirects + 1);
      throw new Unreachable(`${origin} redirects to ${next.protocol}//${next.host}, which is not followed.`);
    }

    async function* capped(body: AsyncIterable<Uint8Array>) {
      let left = megabytes * 2 ** 20;
      try {
        for await (const chunk of body) {
          if ((left -= chunk.length) < 0) throw new Unreachable(`${origin} sent more than ${megabytes} MB.`);
          yield chunk;
        }
      } catch (error) {
        fail(error);
      }
    }

    const response = await send(new URL(url)).catch(fail);
    return response.body ? new Response(ReadableStream.from(capped(response.body)), response) : response;
  };
}

/** When a reply was sent by its server's clock, which is the one that dates the records. */
export const sentAt = (date: string | null | undefined) => Date.parse(date ?? "") || Date.now();

/** A path below a base address, which may have a path of its own. */
export function below(base: string, path: string, query: Record<string, string>): URL {
  const url = new URL(base);
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/${path}`;
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url;
}
