// One request to a model server: its time limit, its retries while the server is busy, and its record.
import { setTimeout as sleep } from "node:timers/promises";
import { APIConnectionError, APIError } from "openai";
import { type BackendSettings, whyFailed } from "../resources/openai-compatible.ts";

/** A model gave no usable answer. The message says why, and holds no secret. */
export class ModelFailure extends Error {
  /** The server could not be reached; it would not take this request as it is; or it failed in another way. */
  readonly kind: "away" | "refused" | "failed";

  constructor(kind: ModelFailure["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}

interface Turn {
  request: string;
  reply?: string;
  error?: string;
  started_at: Date;
}

export interface Line {
  settings: BackendSettings;
  signal: AbortSignal;
  record: (turn: Turn) => Promise<void>;
}

/** A server that is loading a model answers 503 until it is ready. */
const BUSY_WAITS_MS = [500, 1000, 2000, 4000, 8000];
const LONGEST_WAIT_MS = 60_000;

/** `send` returns what the model said, and that as text for the record. */
export async function call<T>(line: Line, request: string, send: (signal: AbortSignal) => Promise<[T, string]>) {
  for (let attempt = 0; ; attempt++) {
    const started_at = new Date();
    const limit = AbortSignal.timeout(Math.ceil(line.settings.timeout * 1000));
    const sent = await send(AbortSignal.any([line.signal, limit])).catch((error: unknown) => ({ error }));
    if (Array.isArray(sent)) {
      await line.record({ request, reply: sent[1], started_at });
      return sent[0];
    }

    line.signal.throwIfAborted();
    const wait = waitBeforeRetry(sent.error, attempt);
    if (wait === undefined) {
      const failure = limit.aborted ? tooSlow(line.settings) : asFailure(sent.error, line.settings);
      await line.record({ request, error: failure.message, started_at });
      throw failure;
    }
    await sleep(wait, undefined, { signal: line.signal });
  }
}

function waitBeforeRetry(error: unknown, attempt: number): number | undefined {
  const usual = BUSY_WAITS_MS[attempt];
  if (!(error instanceof APIError) || (error.status !== 429 && error.status !== 503) || !usual) return undefined;
  const asked = 1000 * Number((error.headers as Headers | undefined)?.get("retry-after"));
  return Math.min(asked > 0 ? asked : usual, LONGEST_WAIT_MS);
}

const tooSlow = ({ timeout }: BackendSettings) =>
  new ModelFailure(
    "failed",
    `The model took more than ${timeout} seconds. Raise the backend's timeout to let it finish.`,
  );

function asFailure(error: unknown, settings: BackendSettings): ModelFailure {
  if (error instanceof ModelFailure) return error;
  if (error instanceof SyntaxError) return new ModelFailure("failed", "The server's reply was not JSON.");
  const status = error instanceof APIError ? (error.status as number | undefined) : undefined;
  // Without a status, the connection was not made or broke off. A proxy says the same with 502 or 504.
  const away = error instanceof APIConnectionError || !status || status === 502 || status === 504;
  const kind = away ? "away" : [400, 413, 422].includes(status) ? "refused" : "failed";
  return new ModelFailure(kind, whyFailed(error, settings));
}
