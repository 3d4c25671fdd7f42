import { EventEmitter, once } from "node:events";
import { getAnalysis } from "../catalog/analyses.ts";
import type { Call } from "./route.ts";

/** Notices can be lost while Postgres restarts, so a wait also looks for itself this often. */
const LOOK_AGAIN_MS = 2000;

/** A way to sleep until something happens to an analysis. What happens between two sleeps ends the second at once. */
export function watchAnalysis({ services, grant, signal }: Call, analysisId: number): (ms?: number) => Promise<void> {
  const news = new EventEmitter();
  let fresh = false;
  services.progress.listen(grant.tenantId, signal, (notice) => {
    if (notice.analysisId !== analysisId) return;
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

/** Waits until an analysis has ended and stored its file, or the time is up. */
export async function untilEnded(call: Call, analysisId: number, seconds: number): Promise<void> {
  const news = watchAnalysis(call, analysisId);
  const until = Date.now() + seconds * 1000;
  while (Date.now() < until && !call.signal.aborted) {
    if ((await call.inTenant((tx) => getAnalysis(tx, analysisId))).workflow === "closed") return;
    await news(until - Date.now());
  }
}
