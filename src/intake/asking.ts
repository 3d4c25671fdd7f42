import { isOpen, newestAnalysisOf } from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import { addExchange, exchangesOf, isAsked } from "../catalog/exchanges.ts";
import { createFeed, lockFeed } from "../catalog/feeds.ts";
import { Refusal } from "../catalog/refusal.ts";
import { requireAnswerer } from "../models/backends.ts";
import { openAnalysis } from "./opening.ts";
import type { Intake } from "./services.ts";

const MAX_KEY = 200;
const MAX_EXCHANGES = 200;

/** Makes a question a note, or adds it to the note `feedId`, and opens the analysis that answers it. */
export async function askCatalog(intake: Intake, tenantId: number, question: string, feedId?: number) {
  const { feed_id, opened } = await intake.catalog.asTenant(tenantId, async (tx) => {
    if (feedId) await requireFollowable(tx, feedId);
    await requireAnswerer(tx, "ask");
    const key = question.replace(/\s+/g, " ").slice(0, MAX_KEY).toWellFormed();
    const feed_id = feedId ?? (await createFeed(tx, { type: "xixo:note", key })).id;
    const opened = await openAnalysis(intake, tx, feed_id, { cause: "ask" });
    await addExchange(tx, { feed_id, analysis_id: opened.id, question });
    return { feed_id, opened };
  });
  await opened.launch();
  return { feed_id, analysis_id: opened.id };
}

async function requireFollowable(tx: Tx, feedId: number): Promise<void> {
  if (!isAsked(await lockFeed(tx, feedId))) {
    throw new Refusal("invalid", "not_asked", `Feed ${feedId} is not an asked note. Leave feed_id out to start one.`);
  }
  const newest = await newestAnalysisOf(tx, feedId);
  if (newest?.cause === "ask" && isOpen(newest)) {
    const message = `The last question is still being answered. Wait for analysis ${newest.id}, or stop it.`;
    throw new Refusal("invalid", "still_answering", message);
  }
  if ((await exchangesOf(tx, feedId)).length >= MAX_EXCHANGES) {
    throw new Refusal("invalid", "too_long", `A note holds ${MAX_EXCHANGES} questions. Start a new one.`);
  }
}
