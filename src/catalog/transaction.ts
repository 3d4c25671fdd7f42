// A round trip to Postgres costs more than most statements, so a transaction sends together all that it can.
import { type Compilable, Kysely, PostgresDialect, type PostgresPool, type RawBuilder } from "kysely";
import pg from "pg";
import type { Tables } from "./tables.ts";

type Query = (text: string, values?: readonly unknown[]) => Promise<pg.QueryResult>;

/** One transaction. Statements that do not wait for each other, as in `Promise.all`, share a round trip. */
export class Tx extends Kysely<Tables> {
  readonly #query: Query;

  constructor(query: Query) {
    const connection = { query, release: () => undefined };
    const pool = { connect: () => Promise.resolve(connection) } as unknown as PostgresPool;
    super({ dialect: new PostgresDialect({ pool }) });
    this.#query = query;
  }

  /** Runs a statement ahead of every later one. Nobody need wait for it: if it fails, so does the transaction. */
  send<Row>(statement: Compilable<Row> | RawBuilder<Row>): Promise<Row[]> {
    const { sql, parameters } = statement.compile(this);
    return heard(this.#query(sql, parameters).then(({ rows }) => rows as Row[]));
  }
}

function heard<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => undefined);
  return promise;
}

/** A migration has changed a table under a kept plan, which fails until its connection is closed. */
export const hasStalePlan = (error: unknown) =>
  error instanceof pg.DatabaseError && error.routine === "RevalidateCachedQuery";

/** Each connection keeps a plan for each name, so statements whose text varies with their input must not use up memory. */
const MOST_NAMES = 400;
const MOST_VALUES = 40;

type Transact = <T>(work: (tx: Tx) => T | Promise<T>, how?: { opening?: string; keepPlans?: boolean }) => Promise<T>;

/** Runs transactions on a pool of pipelined connections. `opening` is SQL that follows `begin`. */
export function transactionsOn(pool: pg.Pool): Transact {
  const names = new Map<string, string>();
  function nameOf(text: string, values: readonly unknown[]): string | undefined {
    if (!names.has(text) && names.size < MOST_NAMES && values.length <= MOST_VALUES) names.set(text, `s${names.size}`);
    return names.get(text);
  }

  return async (work, { opening = "", keepPlans = false } = {}) => {
    const client = await pool.connect();
    const { stream } = client.connection;
    let isOver = false;
    let failure: Error | undefined;

    const query: Query = async (text, values) => {
      // By now the connection may be another tenant's.
      if (isOver) throw new Error("The transaction has ended.");
      stream.cork();
      process.nextTick(() => stream.uncork());
      const name = keepPlans && values ? nameOf(text, values) : undefined;
      // After a failure, Postgres says of each later statement only that it ignored it.
      return client.query({ name, text, values: values && [...values] }).catch((error: unknown) => {
        throw (failure ??= error as Error);
      });
    };
    async function end(how: "commit" | "rollback"): Promise<void> {
      const ending = client.query(how);
      isOver = true;
      try {
        await ending;
        client.release(hasStalePlan(failure));
      } catch (error) {
        client.release(true);
        failure ??= error as Error;
      }
    }

    void heard(query(`begin; ${opening}`));
    const result = await Promise.resolve(new Tx(query))
      .then(work)
      .catch(async (error: unknown) => {
        await end("rollback");
        throw error;
      });
    await end("commit");
    if (failure) throw failure;
    return result;
  };
}
