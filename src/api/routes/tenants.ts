import { z } from "zod";
import { Refusal } from "../../catalog/refusal.ts";
import { changeSettings, createTenant, readSettings, tenantKey, tenantSettings } from "../../catalog/tenants.ts";
import { issueToken, listTokens, requireScopes, revokeToken, SCOPES } from "../../catalog/tokens.ts";
import { installedLanguages } from "../../programs/tesseract.ts";
import { route } from "../route.ts";
import { byId, text } from "../schemas.ts";

const token = z.object({ id: z.int(), name: z.string(), scopes: z.array(z.string()), created_at: z.date() });

async function requireInstalled(languages: string[], signal: AbortSignal): Promise<void> {
  const installed = await installedLanguages(signal);
  const missing = languages.filter((language) => !installed.includes(language));
  if (missing.length === 0) return;
  const message = `Tesseract has no data for ${missing.join(", ")}. It has ${installed.join(", ")}.`;
  throw new Refusal("invalid", "unknown_language", message);
}

export const tenantRoutes = [
  route({
    method: "post",
    path: "/tenants",
    operationId: "createTenant",
    summary: "Create a tenant. Its token has every scope but xixo:admin, and is shown only here.",
    scope: "xixo:admin",
    body: z.object({ key: tenantKey }),
    replies: { 201: z.object({ key: z.string(), token: z.string() }) },
    async handle({ services, body: { key } }) {
      const scopes = SCOPES.filter((scope) => scope !== "xixo:admin");
      const first = await createTenant(services.catalog, key, (tx, tenantId) =>
        issueToken(tx, { tenantId, name: "first", scopes }),
      );
      return { key, token: first.token };
    },
  }),
  route({
    method: "get",
    path: "/settings",
    operationId: "getSettings",
    summary: "Show the tenant's settings.",
    scope: "xixo:catalog:read",
    replies: { 200: tenantSettings },
    handle: ({ inTenant }) => inTenant(readSettings),
  }),
  route({
    method: "patch",
    path: "/settings",
    operationId: "changeSettings",
    summary: "Change the tenant's settings. The steps that depend on one run again at a feed's next analysis.",
    scope: "xixo:resources:command",
    body: tenantSettings.partial(),
    replies: { 200: tenantSettings },
    async handle({ inTenant, body, signal }) {
      if (body.ocr_languages) await requireInstalled(body.ocr_languages, signal);
      return inTenant((tx) => changeSettings(tx, body));
    },
  }),
  route({
    method: "post",
    path: "/tokens",
    operationId: "createToken",
    summary: "Make a token with some of this token's scopes. It is shown only here.",
    scope: "xixo:resources:command",
    body: z.object({ name: text.min(1).max(100), scopes: z.array(z.enum(SCOPES)).min(1) }),
    replies: { 201: token.extend({ token: z.string() }) },
    async handle({ grant, inTenant, body }) {
      requireScopes(grant, body.scopes);
      return inTenant((tx) => issueToken(tx, { tenantId: grant.tenantId, ...body }));
    },
  }),
  route({
    method: "get",
    path: "/tokens",
    operationId: "listTokens",
    summary: "List the tenant's tokens.",
    scope: "xixo:resources:command",
    replies: { 200: z.object({ tokens: z.array(token) }) },
    handle: async ({ inTenant }) => ({ tokens: await inTenant(listTokens) }),
  }),
  route({
    method: "delete",
    path: "/tokens/:id",
    operationId: "revokeToken",
    summary: "Revoke a token that has no scope beyond this token's.",
    scope: "xixo:resources:command",
    params: byId,
    replies: { 200: token },
    handle: ({ grant, inTenant, params }) => inTenant((tx) => revokeToken(tx, params.id, grant)),
  }),
];
