import type { Request, RequestHandler } from "express";
import type { Logger } from "pino";

/** Its route's pattern, such as /tags/:tag. The path and the query are the caller's own words. */
export const routeOf = ({ method, route }: Request) => ({
  method,
  route: (route as { path: string } | undefined)?.path,
});

export function logRequests(logger: Logger): RequestHandler {
  return (request, response, next) => {
    const began = performance.now();
    response.once("close", () => {
      const status = response.headersSent ? response.statusCode : undefined;
      logger.debug({ ...routeOf(request), status, ms: Math.round(performance.now() - began) }, "a request ended");
    });
    next();
  };
}
