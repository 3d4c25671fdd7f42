// Signing a browser in and out. These routes need no token, so they stand apart from the others.
import express, { type Router } from "express";
import { z } from "zod";
import type { ZodOpenApiPathItemObject } from "zod-openapi";
import type { Catalog } from "../catalog/database.ts";
import { Refusal, validated } from "../catalog/refusal.ts";
import { cookieForCode, cookieForToken, endSession, findSession } from "../catalog/sessions.ts";
import { clearCookie, cookieOf, requireOwnPage, setCookie } from "./cookies.ts";
import { errorReply } from "./schemas.ts";

const credentials = z.union(
  [
    z.strictObject({ token: z.string().trim() }),
    z.strictObject({ code: z.string().describe("From the link that the service prints when it starts.") }),
  ],
  'Give a "token" or a "code".',
);

const reply = z.object({
  session: z.object({ tenant: z.string(), token_id: z.int(), scopes: z.array(z.string()) }).nullable(),
});

const json = (schema: z.ZodType) => ({ content: { "application/json": { schema } } });
const operation = (operationId: string, summary: string) => ({
  ...{ operationId, summary, security: [] },
  responses: {
    200: { description: summary, ...json(reply) },
    default: { description: "An error.", ...json(errorReply) },
  },
});

export const SESSION_OPERATIONS: ZodOpenApiPathItemObject = {
  get: operation("getSession", "Say whom this browser is signed in as, if anyone."),
  post: { ...operation("signIn", "Give this browser a cookie that acts as a token."), requestBody: json(credentials) },
  delete: operation("signOut", "End this browser's cookie."),
};

async function signIn(catalog: Catalog, given: z.infer<typeof credentials>): Promise<string> {
  const cookie = await ("code" in given ? cookieForCode(catalog, given.code) : cookieForToken(catalog, given.token));
  if (cookie) return cookie;
  throw "code" in given
    ? new Refusal("unauthorized", "unknown_code", "That link has been used, or is more than a day old.")
    : new Refusal("unauthorized", "unknown_token", "The token is not known.");
}

export function sessionRouter(catalog: Catalog): Router {
  const view = async (cookie?: string) =>
    reply.parse({ session: (cookie ? await findSession(catalog, cookie) : undefined) ?? null });

  return express
    .Router()
    .get("/", async (request, response) => {
      response.set("Cache-Control", "no-store").json(await view(cookieOf(request)));
    })
    .post("/", express.json(), async (request, response) => {
      // Another page could otherwise sign this browser in to a tenant of its own, and collect what is then uploaded.
      requireOwnPage(request);
      const cookie = await signIn(catalog, validated(credentials, request.body));
      setCookie(request, response, cookie);
      response.json(await view(cookie));
    })
    .delete("/", async (request, response) => {
      const cookie = cookieOf(request);
      if (cookie) await endSession(catalog, cookie);
      clearCookie(request, response);
      response.json(await view());
    });
}
