import { EventEmitter } from "node:events";
import pg from "pg";

/** An analysis recorded an event or its workflow closed, or a run's status changed. */
export interface Notice {
  tenantId: number;
  analysisId?: number;
  runId?: number;
  eventId?: number;
}

export interface Progress {
  /** Calls `listener` with each of the tenant's notices, from any process, until the signal aborts. */
  listen(tenantId: number, signal: AbortSignal, listener: (notice: Notice) => void): void;
  close(): Promise<void>;
}

export async function followProgress(url: string): Promise<Progress> {
  const tenants = new EventEmitter().setMaxListeners(0);
  let client: pg.Client;
  let retry: NodeJS.Timeout | undefined;

  async function connect() {
    client = new pg.Client({ connectionString: url, keepAlive: true });
    client.on("error", () => undefined);
    client.on("end", () => (retry = setTimeout(() => void connect().catch(() => client.end()), 1000)));
    client.on("notification", ({ payload = "" }) => {
      const notice = JSON.parse(payload) as Notice;
      tenants.emit(String(notice.tenantId), notice);
    });
    await client.connect();
    await client.query("listen progress");
  }
  await connect();

  return {
    listen(tenantId, signal, listener) {
      if (signal.aborted) return;
      tenants.on(String(tenantId), listener);
      signal.addEventListener("abort", () => tenants.off(String(tenantId), listener), { once: true });
    },
    async close() {
      clearTimeout(retry);
      await client.removeAllListeners("end").end();
    },
  };
}
