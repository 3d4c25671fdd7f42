import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type { Catalog } from "./database.ts";

/** Runs `work` while nothing else of that name runs, in any tenant or process. */
export type Alone = <T>(name: string, signal: AbortSignal, work: () => Promise<T>) => Promise<T>;

const POLL_MS = 250;

/** Those who wait ask again and again, since waiting on the lock would cost each a connection of the pool. */
export const aloneIn =
  ({ acrossTenants }: Catalog): Alone =>
  async (name, signal, work) => {
    for (;;) {
      const done = await acrossTenants(async (tx) => {
        const lock = sql<{ held: boolean }>`select pg_try_advisory_xact_lock(hashtextextended(${name}, 0)) as held`;
        return (await lock.execute(tx)).rows[0]?.held && { result: await work() };
      });
      if (done) return done.result;
      await sleep(POLL_MS * (0.5 + Math.random()), undefined, { signal });
    }
  };
