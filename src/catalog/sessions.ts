// What a browser holds in place of a token: a code from a link, good once, and then a cookie.
import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import { type Catalog, NOW } from "./database.ts";
import { hashOf } from "./tokens.ts";

export const LIFETIME_DAYS = { code: 1, cookie: 90 };

/** Returns the new secret, or nothing when there is no such token. */
async function issue({ asOwner }: Catalog, kind: "code" | "cookie", tokenHash: string): Promise<string | undefined> {
  const token = await asOwner.selectFrom("tokens").select("tenant_id").where("hash", "=", tokenHash).executeTakeFirst();
  if (!token) return undefined;
  const secret = randomBytes(24).toString("base64url");
  const expires_at = sql<Date>`${NOW} + make_interval(days => ${LIFETIME_DAYS[kind]})`;
  await asOwner.deleteFrom("sessions").where("expires_at", "<", NOW).execute();
  await asOwner
    .insertInto("sessions")
    .values({ ...token, kind, hash: hashOf(secret), token_hash: tokenHash, expires_at })
    .execute();
  return secret;
}

export const issueCode = (catalog: Catalog, token: string) => issue(catalog, "code", hashOf(token));

export const cookieForToken = (catalog: Catalog, token: string) => issue(catalog, "cookie", hashOf(token));

export async function cookieForCode(catalog: Catalog, code: string): Promise<string | undefined> {
  const spent = await catalog.asOwner
    .deleteFrom("sessions")
    .where("hash", "=", hashOf(code))
    .where("kind", "=", "code")
    .where("expires_at", ">", NOW)
    .returning("token_hash")
    .executeTakeFirst();
  return spent && issue(catalog, "cookie", spent.token_hash);
}

export function findSession({ asOwner }: Catalog, cookie: string) {
  return asOwner
    .selectFrom("sessions")
    .innerJoin("tokens", "tokens.hash", "token_hash")
    .innerJoin("tenants", "tenants.id", "tokens.tenant_id")
    .select(["tenants.id as tenantId", "tenants.key as tenant", "tokens.id as token_id", "scopes"])
    .where("sessions.hash", "=", hashOf(cookie))
    .where("kind", "=", "cookie")
    .where("expires_at", ">", NOW)
    .executeTakeFirst();
}

export async function endSession({ asOwner }: Catalog, cookie: string): Promise<void> {
  await asOwner.deleteFrom("sessions").where("hash", "=", hashOf(cookie)).execute();
}
