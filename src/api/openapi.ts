import { z } from "zod";
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from "zod-openapi";
import type { Route } from "./route.ts";
import { ROUTES } from "./routes/index.ts";
import { errorReply } from "./schemas.ts";
import { SESSION_OPERATIONS } from "./sessions.ts";

const JSON_TYPE = "application/json";
const content = (type: string, schema: z.ZodType) => ({ content: { [type]: { schema } } });

function operationOf(route: Route): ZodOpenApiOperationObject {
  const { operationId, summary, scope, params, query, body, form, produces = JSON_TYPE } = route;
  const replies = Object.entries(route.replies).map(
    ([status, schema]) =>
      [status, { description: schema.description ?? summary, ...content(produces, schema) }] as const,
  );
  return {
    operationId,
    summary,
    security: [{ token: [scope].flat() }],
    requestParams: { ...(params && { path: params }), ...(query && { query }) },
    requestBody: form ? content("multipart/form-data", form) : body && content(JSON_TYPE, body),
    responses: {
      ...Object.fromEntries(replies),
      default: { description: "An error.", ...content(JSON_TYPE, errorReply) },
    },
  };
}

function open(operationId: string, summary: string) {
  const responses = { 200: { description: summary, ...content(JSON_TYPE, z.looseObject({})) } };
  return { get: { operationId, summary, security: [], responses } };
}

export function openApiDocument(): unknown {
  const paths: ZodOpenApiPathsObject = {
    "/up": open("up", "Succeeds when Postgres and Temporal answer."),
    "/openapi.json": open("openApi", "This document."),
    "/session": SESSION_OPERATIONS,
  };
  for (const route of ROUTES) (paths[route.path.replace(/:(\w+)/g, "{$1}")] ??= {})[route.method] = operationOf(route);
  return createDocument({
    openapi: "3.1.0",
    info: { title: "xixo", version: "1" },
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    paths,
  });
}
