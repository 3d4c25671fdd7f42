// One signed POST, as the Standard Webhooks specification has it.
import { randomBytes } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { connectionFailure, isSuccess, unsuccessful, within } from "./failures.ts";
import type { Network } from "./network.ts";

export interface Receiver {
  url: string;
  secret: string;
  /** The secret before the last rotation, which also signs until then. */
  former?: { secret: string; until: number };
}

export interface Attempt {
  /** It holds no more of the URL than its origin. */
  error: string | null;
  /** The receiver wants no more messages. */
  gone?: boolean;
  /** The receiver is overloaded, and should be sent nothing for this long. */
  restMs?: number;
}

const TIMEOUT_SECONDS = 20;
const OVERLAP_MS = 24 * 3600 * 1000;
const OVERLOADED = [429, 502, 503, 504];
const [LEAST_REST_MS, MOST_REST_MS] = [5000, 3600 * 1000];

export const newSecret = () => `whsec_${randomBytes(32).toString("base64")}`;

export const rotated = ({ url, secret }: Receiver): Receiver => ({
  url,
  secret: newSecret(),
  former: { secret, until: Date.now() + OVERLAP_MS },
});

export async function sendWebhook(
  network: Network,
  { url, secret, former }: Receiver,
  { id, body, signal }: { id: string; body: string; signal: AbortSignal },
): Promise<Attempt> {
  const [now, target] = [new Date(), new URL(url)];
  const secrets = former && former.until > now.getTime() ? [secret, former.secret] : [secret];
  const headers = {
    "content-type": "application/json",
    "user-agent": "xixo",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": secrets.map((key) => new Webhook(key).sign(id, now, body)).join(" "),
  };

  try {
    const reply = await within({ seconds: TIMEOUT_SECONDS, what: `The call to ${target.origin}`, signal }, (signal) =>
      network.fetch(url, { method: "POST", headers, body, redirect: "manual", signal }),
    );
    // Only the status and the headers count, so a reply of any length costs nothing.
    await reply.body?.cancel().catch(() => undefined);
    if (isSuccess(reply.status)) return { error: null };
    const restMs = OVERLOADED.includes(reply.status) ? restAskedBy(reply.headers.get("retry-after") ?? "") : 0;
    return { error: unsuccessful(target, reply.status).message, gone: reply.status === 410, restMs };
  } catch (error) {
    signal.throwIfAborted();
    return { error: connectionFailure(target, error).message };
  }
}

/** Retry-After is seconds or a date. */
function restAskedBy(header: string): number {
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Math.min(MOST_REST_MS, Math.max(LEAST_REST_MS, ms || 0));
}
