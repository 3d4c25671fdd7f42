import type { ErrorRequestHandler, Response } from "express";
import { isPassing } from "../catalog/database.ts";
import { Refusal, type RefusalKind, TooMany } from "../catalog/refusal.ts";
import { Unreachable } from "../resources/source.ts";
import { routeOf } from "./request-log.ts";
import type { Services } from "./services.ts";

const STATUS: Record<RefusalKind, number> = {
  unauthorized: 401,
  forbidden: 403,
  missing: 404,
  too_slow: 408,
  too_large: 413,
  invalid: 422,
  too_many: 429,
  away: 503,
};

export const INTERNAL = { code: "internal", message: "Something went wrong. The service's log has the details." };

/** A cookie that has run out is not among them: one page of thumbnails would use up the limit. */
const FAILED_SIGN_INS = ["unknown_token", "unknown_code"];

/** What a handler meets when it writes to a caller that has left, or was cut off. */
const CALLER_GONE = ["ERR_STREAM_PREMATURE_CLOSE", "ERR_HTTP_HEADERS_SENT"];

function asRefusal(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof Unreachable) return new Refusal("away", "unreachable", error.message);
  if (isPassing(error)) return new Refusal("away", "database_away", "The database did not answer. Try again shortly.");

  // Express and its body parser put a status on the errors that are the caller's.
  const { status = 500, code, message } = error as NodeJS.ErrnoException & { status?: number };
  if (code === "ENOSPC") return new Refusal("away", "disk_full", "The disk that holds the data folder is full.");
  if (status === 413) return new Refusal("too_large", "too_large", "The request's body is too large.");
  if (status < 500) return new Refusal("invalid", "malformed", `The request could not be read: ${message}`);
  return undefined;
}

export function sendRefusal(response: Response, refusal: Refusal): void {
  if (refusal.kind === "unauthorized") response.set("WWW-Authenticate", "Bearer");
  if (refusal instanceof TooMany) response.set("Retry-After", String(refusal.seconds));
  response.status(STATUS[refusal.kind]).json({ error: { code: refusal.code, message: refusal.message } });
}

export function errorHandler({ logger, limits }: Services): ErrorRequestHandler {
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- Express knows an error handler by its four parameters.
  return async (error: unknown, request, response, _next) => {
    if (request.socket.destroyed && CALLER_GONE.includes((error as NodeJS.ErrnoException).code ?? "")) return;
    let refusal = asRefusal(error);
    if (!refusal) logger.error({ err: error, ...routeOf(request) }, "a request failed");
    if (refusal && FAILED_SIGN_INS.includes(refusal.code)) refusal = (await limits.failedSignIn(request)) ?? refusal;
    if (response.headersSent) return void response.destroy();
    if (refusal) sendRefusal(response, refusal);
    else response.status(500).json({ error: INTERNAL });
  };
}
