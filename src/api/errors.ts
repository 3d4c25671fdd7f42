import type { ErrorRequestHandler } from "express";
import type { Logger } from "pino";
import { isPassing } from "../catalog/database.ts";
import { Refusal, type RefusalKind } from "../catalog/refusal.ts";
import { Unreachable } from "../resources/source.ts";

const STATUS: Record<RefusalKind, number> = {
  unauthorized: 401,
  forbidden: 403,
  missing: 404,
  too_large: 413,
  invalid: 422,
  away: 503,
};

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

export function errorHandler(logger: Logger): ErrorRequestHandler {
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- Express knows an error handler by its four parameters.
  return (error: unknown, request, response, _next) => {
    if (request.socket.destroyed && (error as NodeJS.ErrnoException).code === "ERR_STREAM_PREMATURE_CLOSE") return;
    const refusal = asRefusal(error);
    if (!refusal) logger.error({ err: error, method: request.method, path: request.path }, "a request failed");
    if (response.headersSent) return void response.destroy();

    if (refusal?.kind === "unauthorized") response.set("WWW-Authenticate", "Bearer");
    const { code, message } = refusal ?? {
      code: "internal",
      message: "Something went wrong. The service's log has the details.",
    };
    response.status(refusal ? STATUS[refusal.kind] : 500).json({ error: { code, message } });
  };
}
