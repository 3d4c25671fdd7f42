import pg from "pg";
import { KEEP_ALIVE } from "./database.ts";

/** Locks that last for as long as this process keeps its connection. `onLost` is called when it has not. */
export function openSessionLocks(url: string, onLost: () => void) {
  let session: Promise<pg.Client> | undefined;

  async function connect(): Promise<pg.Client> {
    const client = new pg.Client({ connectionString: url, ...KEEP_ALIVE });
    client.on("error", () => undefined);
    client.on("end", () => {
      session = undefined;
      onLost();
    });
    await client.connect();
    return client;
  }

  return {
    /** Says whether this process now holds the lock. */
    async take(name: string): Promise<boolean> {
      const client = await (session ??= connect()).catch((error: unknown) => {
        session = undefined;
        throw error;
      });
      const { rows } = await client.query<{ taken: boolean }>(
        "select pg_try_advisory_lock(hashtextextended($1, 0)) as taken",
        [name],
      );
      return rows[0]?.taken ?? false;
    },
    close: async () => (await session)?.end(),
  };
}
