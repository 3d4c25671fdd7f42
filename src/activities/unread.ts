// The plan of an analysis that reads no bytes: an ask, an address's run, or one that an edge has caused.
import { type Analysis, endAnalysis, updateAnalysis } from "../catalog/analyses.ts";
import { NOW, type Tx } from "../catalog/database.ts";
import { allowTime, USUAL_ASK_SECONDS } from "../catalog/deadlines.ts";
import type { Feed } from "../catalog/feeds.ts";
import { isClosed, whyGated } from "../catalog/gates.ts";
import { log } from "../catalog/log.ts";

import { answererOf, backendsOf } from "../models/backends.ts";
import type { Services } from "./services.ts";

export type Unread = { kind: "prompt" } | { kind: "edge"; waitMs: number } | { kind: "gated" };

export async function planUnread(services: Services, tx: Tx, analysis: Analysis, feed: Feed): Promise<Unread> {
  const { id, cause, created_at } = analysis;
  if (await isClosed(tx, "analyze", { analysisId: id })) {
    await endAnalysis(tx, id, "gated", whyGated("analyze"));
    return { kind: "gated" };
  }
  await updateAnalysis(tx, id, { started_at: analysis.started_at ?? NOW, deadline_at: null });

  if (cause === "edge") {
    log(tx, id, "waiting for more edges, and then telling search of its neighbours");
    return { kind: "edge", waitMs: created_at.getTime() + services.edgeSeconds * 1000 - Date.now() };
  }
  if (cause === "ask" && feed.timeout_seconds === null) {
    await allowTime(tx, id, answererOf(await backendsOf(tx), "ask")?.settings.ask_seconds ?? USUAL_ASK_SECONDS);
  }
  return { kind: "prompt" };
}
