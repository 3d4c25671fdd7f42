// The service's log. An error's message and fields hold whatever it was about: a row, a command's output, a URL, a
// prompt. So only what is known to hold none of that is written, and its stack says where the rest can be read.
import { isGrpcServiceError } from "@temporalio/client";
import { TemporalFailure } from "@temporalio/common";
import type { LogEntry } from "@temporalio/worker";
import pg from "pg";
import { type DestinationStream, type Logger, pino } from "pino";

const MOST_CAUSES = 4;

/** Messages of V8, Node, pg, kysely and Chromium, as far as they quote nothing but source code. */
const PLAIN_MESSAGES = [
  /^Cannot (read|set) properties of (undefined|null)/,
  /^[\w$.()]+ is not (a function|a constructor|defined|iterable)/,
  /^(Maximum call stack size exceeded|Invalid (URL|time value|string length|array length))/,
  /^(fetch failed|terminated|aborted|Premature close|no result|Connection terminated( unexpectedly)?)$/,
  /^The reply of \w+ does not fit its schema/,
  /\bnet::ERR_[A-Z_]+|error while loading shared libraries: lib[\w.+-]+/,
];

/** From Node, pg, execa, and the HTTP and gRPC clients. A server may answer with any `code`, so that has a shape. */
const NAMES = ["syscall", "signal", "table", "column", "constraint", "routine"];
const NUMBERS = ["status", "statusCode", "httpStatusCode", "exitCode"];
const CODE = /^([A-Z][A-Z_]{2,50}|[\dA-Z]{1,5})$/;

const TEMPORAL_IDS = ["sdkComponent", "target", "taskQueue", "workflowType", "workflowId", "runId", "activityType"];

const picked = (from: Record<string, unknown>, keys: string[], type: string) =>
  Object.fromEntries(keys.filter((key) => typeof from[key] === type).map((key) => [key, from[key]]));

function messageOf(error: unknown): string | undefined {
  // Postgres puts a value after a colon, and in the class of data errors also between quotes.
  if (error instanceof pg.DatabaseError) return error.message.split(error.code?.startsWith("22") ? /[:"]/ : ":")[0];
  // Temporal is given ids only, so it has nothing else to say.
  if (error instanceof TemporalFailure || isGrpcServiceError(error)) return error.message;
  const message = typeof error === "string" ? error : (error as Error | undefined)?.message;
  return PLAIN_MESSAGES.map((plain) => plain.exec(message ?? "")?.[0]).find(Boolean);
}

/** A stack begins with the message, whose own lines may look like frames. */
function framesOf({ stack, message }: Record<string, unknown>): string[] | undefined {
  if (typeof stack !== "string") return undefined;
  return stack.replace(String(message), "").match(/(?<=^ {4}at ).*:\d+:\d+\)?$/gm) ?? undefined;
}

function safeError(error: unknown, depth = 0): object {
  if (typeof error !== "object" || error === null) return { type: typeof error, message: messageOf(error) };
  const fields = error as Record<string, unknown>;
  const causes = [fields.cause ?? [], Array.isArray(fields.errors) ? fields.errors : []].flat().slice(0, MOST_CAUSES);
  return {
    type: (error.constructor as { name: string } | undefined)?.name,
    message: messageOf(error),
    code: CODE.exec(String(fields.code))?.[0],
    ...picked(fields, NAMES, "string"),
    ...picked({ ...(fields.$metadata as object), ...fields }, NUMBERS, "number"),
    stack: framesOf(fields),
    ...(depth < MOST_CAUSES && causes.length > 0 && { causes: causes.map((cause) => safeError(cause, depth + 1)) }),
  };
}

export const createLogger = (level: string, destination: DestinationStream = pino.destination(2)): Logger =>
  pino({ level, timestamp: pino.stdTimeFunctions.isoTime, serializers: { err: safeError } }, destination);

/** The process's logger. It also reports a crash, where Node would print the error with all its fields. */
export function startLogging(level: string): Logger {
  const logger = createLogger(level);
  process.on("uncaughtException", (error) => {
    logger.fatal({ err: error }, "the process crashed");
    process.exit(1);
  });
  return logger;
}

/** Temporal's SDK attaches whole tasks to some entries. Its Rust core gives its errors as text. */
export const temporalLog =
  (logger: Logger) =>
  ({ message, meta = {} }: LogEntry) => {
    const err: unknown = meta.error ?? meta.err;
    const why = meta.sdkComponent === "core" && typeof err === "string" ? { reason: err } : { err };
    logger.error({ ...picked(meta, TEMPORAL_IDS, "string"), ...why }, message);
  };
