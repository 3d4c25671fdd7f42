import express, { type Express, type Request, type RequestHandler, type Response } from "express";
import { notFound, Refusal, validated } from "../catalog/refusal.ts";
import { findSession } from "../catalog/sessions.ts";
import { findGrant, type Grant, requireScopes, type Scope } from "../catalog/tokens.ts";
import { bearerToken } from "./bearer.ts";
import { readJson, timeBodies } from "./bodies.ts";
import { cookieOf } from "./cookies.ts";
import { errorHandler } from "./errors.ts";
import { mcpHandler } from "./mcp.ts";
import { openApiDocument } from "./openapi.ts";
import { logRequests } from "./request-log.ts";
import type { Call, Route } from "./route.ts";
import { ROUTES } from "./routes/index.ts";
import type { Services } from "./services.ts";
import { sessionRouter } from "./sessions.ts";
import { webAppRouter } from "./web-app.ts";

export function createApp(services: Services): Express {
  const app = express().disable("x-powered-by").disable("etag");
  app.use((_request, response, next) => {
    response.set({ "X-Content-Type-Options": "nosniff", "Cross-Origin-Resource-Policy": "same-origin" });
    next();
  });

  app.use(logRequests(services.logger), timeBodies(services.limits.bodySeconds));

  app.get("/up", async (_request, response) => {
    await Promise.all([findGrant(services.catalog, ""), services.workflows.ping()]).catch(() => {
      throw new Refusal("away", "not_ready", "Postgres or Temporal is not answering.");
    });
    response.json({ up: true });
  });
  app.get("/openapi.json", (_request, response) => void response.json(openApiDocument()));
  app.all("/mcp", mcpHandler(services));
  app.get("/", (_request, response) => response.redirect("/app/"));
  app.use("/app", webAppRouter());
  app.use("/session", sessionRouter(services.catalog));
  for (const route of ROUTES) app[route.method](route.path, handlerFor(services, route));

  app.use((request) => notFound(`route ${request.method} ${request.path}`));
  app.use(errorHandler(services));
  return app;
}

function handlerFor(services: Services, route: Route): RequestHandler {
  return async (request, response) => {
    const closed = new AbortController();
    response.on("close", () => closed.abort());
    const grant = await authorize(services, request, [route.scope].flat());
    await services.limits.admit(grant, response, route);
    if (route.body) await readJson(response);

    const call: Call = {
      ...{ services, grant, request, response, signal: closed.signal },
      inTenant: services.catalog.tenant(grant.tenantId),
      params: route.params && validated(route.params, request.params, "missing"),
      query: route.query && validated(route.query, request.query),
      body: route.body && validated(route.body, request.body ?? {}),
    };
    const reply = await route.handle(call);
    if (!route.produces) send(response, route, reply);
  };
}

/** A reply passes through its schema, so it holds what the OpenAPI document says and nothing more. */
function send(response: Response, { replies, operationId }: Route, reply: unknown): void {
  for (const [status, schema] of Object.entries(replies)) {
    const { success, data } = schema.safeParse(reply);
    if (success) return void response.status(Number(status)).json(data);
  }
  throw new Error(`The reply of ${operationId} does not fit its schema.`);
}

async function authorize(services: Services, request: Request, scopes: Scope[]): Promise<Grant> {
  const grant = await grantOf(services, request);
  requireScopes(grant, scopes);
  return grant;
}

async function grantOf({ catalog }: Services, request: Request): Promise<Grant> {
  const token = bearerToken(request);
  if (token) return (await findGrant(catalog, token)) ?? unauthorized("unknown_token", "The token is not known.");
  const cookie = cookieOf(request);
  if (cookie) return (await findSession(catalog, cookie)) ?? unauthorized("signed_out", "Sign in again.");
  return unauthorized("no_token", 'Send a token in the header "Authorization: Bearer TOKEN".');
}

function unauthorized(code: string, message: string): never {
  throw new Refusal("unauthorized", code, message);
}
