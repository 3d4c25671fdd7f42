import { createHash, randomBytes } from "node:crypto";
import type { Catalog, Tx } from "./database.ts";
import { notFound, Refusal } from "./refusal.ts";
import { createTenant } from "./tenants.ts";

export const SCOPES = [
  "xixo:catalog:read",
  "xixo:catalog:write",
  "xixo:resources:read",
  "xixo:resources:command",
  "xixo:web:read",
  "xixo:admin",
] as const;

export type Scope = (typeof SCOPES)[number];

/** What the agent may do in a feed's analysis. */
export const FEED_GRANT: Scope[] = ["xixo:catalog:read", "xixo:catalog:write", "xixo:web:read", "xixo:resources:read"];

/** Whom a request acts for, and what it may do. */
export interface Grant {
  tenantId: number;
  token_id?: number;
  scopes: string[];
}

const FIRST_TENANT = "default";
const SHOWN = ["id", "name", "scopes", "created_at"] as const;

// The tokens and cookies that xixo makes are long and random, so a quick hash is enough.
export const hashOf = (token: string) => createHash("sha256").update(token).digest("hex");

export function findGrant(catalog: Catalog, token: string): Promise<Grant | undefined> {
  return catalog.asOwner
    .selectFrom("tokens")
    .select(["tenant_id as tenantId", "id as token_id", "scopes"])
    .where("hash", "=", hashOf(token))
    .executeTakeFirst();
}

export function requireScopes(grant: Grant, scopes: string[]): void {
  const lacking = scopes.find((scope) => !grant.scopes.includes(scope));
  if (lacking) throw new Refusal("forbidden", "missing_scope", `The token lacks the scope ${lacking}.`);
}

export async function issueToken(tx: Tx, input: { tenantId: number; name: string; scopes: Scope[] }) {
  const token = `xixo_${randomBytes(32).toString("base64url")}`;
  const row = await tx
    .insertInto("tokens")
    .values({ tenant_id: input.tenantId, name: input.name, scopes: input.scopes, hash: hashOf(token) })
    .returning(SHOWN)
    .executeTakeFirstOrThrow();
  return { ...row, token };
}

export const listTokens = (tx: Tx) => tx.selectFrom("tokens").select(SHOWN).orderBy("id").execute();

export async function revokeToken(tx: Tx, id: number, by: Grant) {
  const deleted = await tx
    .deleteFrom("tokens")
    .where("id", "=", id)
    .returning([...SHOWN, "is_owner"])
    .executeTakeFirst();
  const revoked = deleted ?? notFound(`token ${id}`);
  requireScopes(by, revoked.scopes);
  // The next start would bring it back.
  if (revoked.is_owner) {
    const message =
      "To replace the owner's token, start xixo with another XIXO_TOKEN, or with none after deleting the file `token` in its data folder.";
    throw new Refusal("invalid", "owner_token", message);
  }
  return revoked;
}

export async function isIssuedToken({ asOwner }: Catalog, token: string): Promise<boolean> {
  const issued = asOwner
    .selectFrom("tokens")
    .select("id")
    .where("hash", "=", hashOf(token))
    .where("is_owner", "=", false);
  return (await issued.executeTakeFirst()) !== undefined;
}

/** Makes `token` the one that has every scope for the first tenant, which is created if this is the first start. */
export async function setOwnerToken(catalog: Catalog, token: string): Promise<Grant> {
  const { asOwner } = catalog;
  const first = await asOwner.selectFrom("tenants").select("id").where("key", "=", FIRST_TENANT).executeTakeFirst();
  const tenantId = first?.id ?? (await createTenant(catalog, FIRST_TENANT, (_, id) => Promise.resolve(id)));
  const secret = { hash: hashOf(token), scopes: [...SCOPES] };
  await asOwner
    .insertInto("tokens")
    .values({ tenant_id: tenantId, name: "owner", is_owner: true, ...secret })
    .onConflict((conflict) => conflict.column("is_owner").where("is_owner", "=", true).doUpdateSet(secret))
    .execute();
  return { tenantId, scopes: secret.scopes };
}
