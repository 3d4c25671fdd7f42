// Words for a request that failed. They quote nothing of the request or the reply, since either may hold a secret.
import { STATUS_CODES } from "node:http";
import { Unreachable } from "../source.ts";

/** What a status means at one service, and what to do about it. */
type Advice = Record<number, string>;

/** Turns whatever a client library threw into the error to throw. */
export type Explain = (error: unknown) => Unreachable;

/** Client libraries wrap what their fetch throws, Slack's as `original`. */
function unreachableIn(error: unknown): Unreachable | undefined {
  if (error instanceof Unreachable) return error;
  if (typeof error !== "object" || !error) return undefined;
  const { cause, original } = error as { cause?: unknown; original?: unknown };
  return unreachableIn(original ?? cause);
}

/** The HTTP status that a client library's error, or a thrown reply, stands for. */
function statusOf(error: unknown): number | undefined {
  if (unreachableIn(error)) return undefined;
  const { status, statusCode } = error as { status?: number; statusCode?: number };
  return status ?? statusCode;
}

/** `expected` completes "it did not send…". */
export function explaining(url: string, expected: string, advice: Advice = {}): Explain {
  const { origin } = new URL(url);
  return (error) => {
    const status = statusOf(error);
    if (!status) return unreachableIn(error) ?? new Unreachable(`${origin} did not send ${expected}.`);
    const answer = `${origin} answered ${status} (${STATUS_CODES[status] ?? "an unknown status"}).`;
    return new Unreachable(advice[status] ? `${answer} ${advice[status]}` : answer);
  };
}

/** Work that its caller stopped says nothing about the resource. */
export const explained = <T>(explain: Explain, signal: AbortSignal, work: Promise<T>): Promise<T> =>
  work.catch((error: unknown) => {
    signal.throwIfAborted();
    throw explain(error);
  });

/** Throws a reply that is no success, as a client library would. */
export function succeeded(response: Response): Response {
  if (response.ok) return response;
  throw Object.assign(new Error("The request failed."), { status: response.status });
}

/** For `catch`: these statuses say that the thing is not there. */
export const absentOn =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (!statuses.includes(statusOf(error) ?? 0)) throw error;
  };
