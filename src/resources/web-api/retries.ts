// The client libraries' own retries sleep through a Stop, so they are switched off and this serves them all.
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, type Network } from "../../net/network.ts";
import { Unreachable } from "../source.ts";
import { type Fetch, limited, type Limits, sentAt } from "./requests.ts";

export interface Patience extends Limits {
  /** How many seconds one request may spend waiting between its attempts. */
  patience?: number;
  /** The seconds to wait, for a service that has its own way to say that a rate limit is reached. */
  limitedFor?: (response: Response, body: Buffer) => number | undefined;
}

/** GitHub's quota comes back within an hour, and nobody waits for a sync. */
export const WALK_PATIENCE = 65 * 60;

const ATTEMPTS = { failing: 3, limited: 8 };
const DROPPED = ["ECONNRESET", "UND_ERR_SOCKET"];

function retryAfter({ headers }: Response): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const seconds = /^[\d.]+$/.test(value) ? Number(value) : (Date.parse(value) - sentAt(headers.get("date"))) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(seconds, 0);
}

/** For requests that only read. Each reply has arrived whole by the time that it is returned. */
export function retrying(network: Network, { patience = 5, limitedFor, ...limits }: Patience): Fetch {
  const fetch = limited(network, limits);

  async function attempt(url: string | URL, init?: RequestInit, number = 1, left = patience): Promise<Response> {
    const backOff = 2 ** (number - 1);
    const mayRetry = (seconds: number, attempts: number) => number < attempts && seconds < left;
    async function retry(seconds: number) {
      await sleep(seconds * 1000, undefined, { signal: limits.signal });
      return attempt(url, init, number + 1, left - seconds);
    }

    let response, body;
    try {
      response = await fetch(url, init);
      body = Buffer.from(await response.arrayBuffer());
    } catch (error) {
      if (DROPPED.includes(codeOf(error) ?? "") && mayRetry(backOff, ATTEMPTS.failing)) return retry(backOff);
      throw error;
    }

    const limit = limitedFor?.(response, body) ?? (response.status === 429 ? backOff : undefined);
    const seconds = retryAfter(response) ?? limit ?? backOff;
    if (limit !== undefined) {
      if (mayRetry(seconds, ATTEMPTS.limited)) return retry(seconds);
      throw new Unreachable(`The rate limit of ${new URL(url).origin} is reached, for ${Math.ceil(seconds)} s more.`);
    }
    if (response.status >= 500 && mayRetry(seconds, ATTEMPTS.failing)) return retry(seconds);
    return new Response(body.length > 0 ? body : null, response);
  }

  return (url, init) => attempt(url, init);
}
