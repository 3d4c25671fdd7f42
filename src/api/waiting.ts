import { EventEmitter, once } from "node:events";
import { getAnalysis } from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import type { Notice } from "../catalog/progress.ts";
import type { Call } from "./route.ts";

type Watched = Pick<Notice, "analysisId" | "runId">;

/** Notices can be lost while Postgres restarts, so a wait also looks for itself this often. */
const LOOK_AGAIN_MS = 2000;

/** A way to sleep until something happens. What happens between two sleeps ends the second at once. */
export function watch({ services, grant, signal }: Call, watched: Watched): (ms?: number) => Promise<void> {
  const news = new EventEmitter();
  let fresh = false;
  services.progress.listen(grant.tenantId, signal, ({ analysisId, runId }) => {
    if (analysisId !== watched.analysisId || runId !== watched.runId) return;
    fresh = true;
    news.emit("news");
  });
  return async (ms = LOOK_AGAIN_MS) => {
    const timer = setTimeout(() => news.emit("news"), Math.min(ms, LOOK_AGAIN_MS));
    if (!fresh) await once(news, "news", { signal }).catch(() => undefined);
    clearTimeout(timer);
    fresh = false;
  };
}

/** Waits until something holds of an analysis or a run, or the time is up. */
export async function waitUntil(call: Call, watched: Watched, seconds: number, holds: (tx: Tx) => Promise<boolean>) {
  const news = watch(call, watched);
  const until = Date.now() + seconds * 1000;
  while (Date.now() < until && !call.signal.aborted && !(await call.inTenant(holds))) await news(until - Date.now());
}

/** Waits until an analysis is done, or has ended otherwise and stored its file. */
export const untilEnded = (call: Call, analysisId: number, seconds: number) =>
  waitUntil(call, { analysisId }, seconds, async (tx) => {
    const { status, workflow } = await getAnalysis(tx, analysisId);
    return status === "done" || workflow === "closed";
  });
