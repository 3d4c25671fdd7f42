// How large a request's body may be, and how long it may take.
import { finished } from "node:stream";
import { promisify } from "node:util";
import express, { type RequestHandler, type Response } from "express";
import { Refusal } from "../catalog/refusal.ts";
import { sendRefusal } from "./errors.ts";

/** Room for a one-megabyte note whose every character is escaped. */
export const MAX_JSON_BYTES = 8 * 1024 * 1024;

// Any content type is taken, as `curl -d` sends its own.
const json: RequestHandler = express.json({ limit: MAX_JSON_BYTES, type: () => true });

interface BodyClock {
  start(): void;
  stop(): void;
}

export const clockOf = (response: Response) => response.locals.clock as BodyClock;

/**
 * Cuts off a body that has not arrived in time. That holds for one that was refused too, which Node would read to its
 * end. It is not cut off at once, since a client that is still sending would then lose the refusal.
 */
export function timeBodies(seconds: number): RequestHandler {
  return (request, response, next) => {
    let timer: NodeJS.Timeout | undefined;
    function cutOff() {
      if (request.complete) return;
      const tooSlow = new Refusal("too_slow", "too_slow", `The request's body did not arrive in ${seconds} seconds.`);
      if (response.headersSent) return void request.destroy();
      sendRefusal(response.set("Connection", "close"), tooSlow);
      finished(response, () => request.destroy());
    }
    const clock: BodyClock = {
      start() {
        if (!request.destroyed) timer = setTimeout(cutOff, seconds * 1000).unref();
      },
      stop: () => clearTimeout(timer),
    };
    request.once("close", () => clock.stop());
    response.locals.clock = clock;
    if (request.get("content-length") ?? request.get("transfer-encoding")) clock.start();
    next();
  };
}

/** Runs a body parser. Both multer and Express's own read a body that is too large to its end before they say so. */
export async function readAtMost(response: Response, parser: RequestHandler, bytes: number, tooLarge: Refusal) {
  const request = response.req;
  if (Number(request.get("content-length")) > bytes) throw tooLarge;
  await new Promise((resolve, reject) => {
    promisify(parser)(request, response).then(resolve, reject);
    let received = 0;
    request.on("data", function count(chunk: Buffer) {
      if ((received += chunk.length) <= bytes) return;
      request.off("data", count).unpipe().resume();
      reject(tooLarge);
    });
  });
}

export function readJson(response: Response): Promise<void> {
  const tooLarge = new Refusal("too_large", "too_large", `The body is over the limit of ${MAX_JSON_BYTES} bytes.`);
  return readAtMost(response, json, MAX_JSON_BYTES, tooLarge);
}
