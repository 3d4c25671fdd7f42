// How often, and how many things at once, a caller may ask. Each process that serves the API counts for itself.
import { hash } from "node:crypto";
import { finished } from "node:stream";
import type { Request, Response } from "express";
import { RateLimiterMemory } from "rate-limiter-flexible";
import { TooMany } from "../catalog/refusal.ts";
import type { Grant } from "../catalog/tokens.ts";

export interface Caps {
  /** For each token. */
  requestsPerMinute: number;
  /** At once, for each tenant. An event stream counts as a wait. */
  uploads: number;
  waits: number;
  bodySeconds: number;
}

/** What a route says of itself, as far as the limits depend on it. */
interface Declared {
  form?: unknown;
  produces?: string;
}

export type Limits = ReturnType<typeof createLimits>;

const FAILED_SIGN_INS_PER_MINUTE = 20;

/** Counts one more for a key, and returns a refusal if that is one too many. */
function perMinute(points: number, code: string, what: string) {
  const limiter = new RateLimiterMemory({ points, duration: 60 });
  return async (key: string | number) => {
    const { consumedPoints, msBeforeNext } = await limiter.penalty(key);
    if (consumedPoints <= points) return undefined;
    return new TooMany(code, `The limit is ${points} ${what} a minute.`, Math.ceil(msBeforeNext / 1000));
  };
}

/** Holds one of a tenant's places until the reply has been sent or the caller has gone. */
function atOnce(most: number, code: string, what: string) {
  const held = new Map<number, number>();
  const add = (tenantId: number, change: number) => void held.set(tenantId, (held.get(tenantId) ?? 0) + change);
  return (tenantId: number, response: Response) => {
    if (held.get(tenantId) === most) throw new TooMany(code, `The limit is ${most} ${what} at once for a tenant.`, 1);
    add(tenantId, 1);
    finished(response, () => add(tenantId, -1));
  };
}

export function createLimits({ requestsPerMinute, uploads, waits, bodySeconds }: Caps) {
  const countRequest = perMinute(requestsPerMinute, "too_many_requests", "requests with one token");
  const countFailure = perMinute(FAILED_SIGN_INS_PER_MINUTE, "too_many_sign_ins", "failed sign-ins from one address");
  const guessed = new RateLimiterMemory({ points: 1, duration: 60 });
  const holdUpload = atOnce(uploads, "too_many_uploads", "uploads");
  const holdWait = atOnce(waits, "too_many_waits", "event streams and waits");

  return {
    bodySeconds,

    /** Refuses a request that is over a limit, before its body is read. */
    async admit({ tenantId, token_id }: Grant, response: Response, route?: Declared): Promise<void> {
      const refusal = await countRequest(token_id ?? `tenant ${tenantId}`);
      if (refusal) throw refusal;
      if (route?.form) holdUpload(tenantId, response);
      if (route?.produces === "text/event-stream" || Number(response.req.query.wait) > 0) holdWait(tenantId, response);
    },

    /**
     * Asked only once a token has proved wrong, so nobody can lock out a good one at the same address. The same wrong
     * token again is no new guess, and its sender had better hear 401 than be told to try later.
     */
    async failedSignIn({ socket: { remoteAddress = "" }, headers, body }: Request): Promise<TooMany | undefined> {
      const guess = hash("sha256", JSON.stringify([remoteAddress, headers.authorization, body]));
      if (await guessed.get(guess)) return undefined;
      const refusal = await countFailure(remoteAddress);
      if (!refusal) await guessed.penalty(guess);
      return refusal;
    },
  };
}
