import { Kysely, PostgresDialect, sql } from "kysely";
import pg from "pg";
import type { Tables } from "./tables.ts";
import { hasStalePlan, transactionsOn, type Tx } from "./transaction.ts";

export type { Tx };

export type InTenant = <T>(work: (tx: Tx) => Promise<T>) => Promise<T>;

export interface Catalog {
  /** A transaction that sees one tenant's rows and no others. */
  asTenant<T>(tenantId: number, work: (tx: Tx) => T | Promise<T>): Promise<T>;
  /** `asTenant`, with each statement planned once. For look-ups by key, not for searches, whose best plan varies. */
  routinely<T>(tenantId: number, work: (tx: Tx) => T | Promise<T>): Promise<T>;
  /** `asTenant`, for one tenant. */
  tenant(tenantId: number): InTenant;
  /** Sees every tenant. Only for what crosses them: signing in, creating a tenant, migrations, backups and chores. */
  asOwner: Kysely<Tables>;
  /** `asOwner`, in a transaction. */
  acrossTenants: InTenant;
}

export const NOW = sql<Date>`clock_timestamp()`;

/** With these, Postgres frees the locks of a host that has vanished in half a minute, and not after two hours. */
export const KEEP_ALIVE = {
  keepAlive: true,
  options: "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3",
};

export function openCatalog(url: string): Catalog {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    max: 16,
    idleTimeoutMillis: 60_000,
    pipeline: true,
    types,
    ...KEEP_ALIVE,
  });
  // A lost connection fails the query that it carries. Unheard, its error event would also end the process.
  pool.on("error", () => undefined).on("connect", (client) => client.on("error", () => undefined));
  const asOwner = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });

  const transact = transactionsOn(pool);
  const confinedTo = (tenantId: number) =>
    `set local role xixo_tenant; set local xixo.tenant = ${pg.escapeLiteral(String(tenantId))}`;
  const asTenant: Catalog["asTenant"] = (tenantId, work) => transact(work, { opening: confinedTo(tenantId) });
  return {
    ...{ asOwner, asTenant, acrossTenants: transact },
    routinely: (tenantId, work) => transact(work, { opening: confinedTo(tenantId), keepPlans: true }),
    tenant: (tenantId) => (work) => asTenant(tenantId, work),
  };
}

/** Makes the tenant's transactions that name the same thing run one after the other. */
export const lock = (tx: Tx, name: string) =>
  tx.send(sql`select pg_advisory_xact_lock(hashtextextended(${name}, current_tenant()))`);

/** Holds off `lock`, but not others who take the shared lock. */
export async function lockShared(tx: Tx, name: string): Promise<void> {
  await sql`select pg_advisory_xact_lock_shared(hashtextextended(${name}, current_tenant()))`.execute(tx);
}

/** Postgres refuses NUL and half a surrogate pair, and users' files hold both. */
export const storable = (text: string): string => text.replaceAll("\0", "").toWellFormed();

export function toJson(value: unknown): string {
  // JSON.stringify escapes exactly these. Matching "\\" too keeps an escaped backslash from starting a false match.
  return JSON.stringify(value).replace(/\\(?:\\|u0000|ud[89a-f]..)/g, (escape) => (escape === "\\\\" ? escape : ""));
}

/** Whether trying again later may get past this error: a restart, a full disk, a deadlock or a migration. */
export function isPassing(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return /^(08|40|53|57)/.test(error.code ?? "") || hasStalePlan(error);
  const { code = "", message } = error as NodeJS.ErrnoException;
  return /^E(CONN|PIPE|TIMEDOUT)/.test(code) || /connection (terminated|error)/i.test(message);
}
