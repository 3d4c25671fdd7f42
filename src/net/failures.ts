import { codeOf, RefusedAddress } from "./network.ts";

/** A download or a render that gave nothing to keep. The message says why, and holds no more of a URL than its origin. */
export class NotRetrieved extends Error {}

export const isWorded = (error: unknown) => error instanceof RefusedAddress || error instanceof NotRetrieved;

/** Words a socket's error by its code alone. */
export function connectionFailure({ origin }: URL, error: unknown): Error {
  if (isWorded(error)) return error;
  return new NotRetrieved(`The connection to ${origin} failed (${codeOf(error) ?? "no reason given"}).`);
}

export const unsuccessful = ({ origin }: URL, status: number) =>
  new NotRetrieved(`${origin} answered with status ${status}.`);

export const isSuccess = (status: number) => status >= 200 && status < 300;

/** Runs work whose signal also aborts after some seconds. Whichever aborted gives the error. */
export async function within<T>(
  { seconds, what, signal }: { seconds: number; what: string; signal: AbortSignal },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const late = new AbortController();
  const reason = new NotRetrieved(`${what} did not finish within ${seconds} seconds.`);
  const timer = setTimeout(() => late.abort(reason), seconds * 1000);
  const either = AbortSignal.any([signal, late.signal]);
  try {
    either.throwIfAborted();
    return await work(either);
  } catch (error) {
    either.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
