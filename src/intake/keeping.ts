import { newestAnalysisOf, isOpen } from "../catalog/analyses.ts";
import { lockFeed } from "../catalog/feeds.ts";
import { recall } from "../catalog/forgotten.ts";
import { notFound } from "../catalog/refusal.ts";
import { URGENT_LANE } from "./contract.ts";
import { openAnalysis } from "./opening.ts";
import { cleanPath } from "./paths.ts";
import type { Intake } from "./services.ts";
import { recordEntries, sourceNamed } from "./syncing.ts";

/** Records one object of a resource, where it is, and analyzes it unless that has been done since it last changed. */
export async function keep(intake: Intake, tenantId: number, key: string, given: string) {
  const inTenant = intake.catalog.tenant(tenantId);
  const resource = await inTenant((tx) => sourceNamed(intake, tx, key));
  // Some sources also find a record by the link that a person would paste.
  const isLink = /^https?:\/\//.test(given) && !given.split(/[/\\]/).includes("..");
  const entry = await intake.resources.source(resource).find(isLink ? given : cleanPath(given));

  const { launch, ...kept } = await inTenant(async (tx) => {
    if (entry) await recall(tx, resource.id, entry.path);
    const [reference] = (await recordEntries(tx, resource.id, entry ? [entry] : [])).references;
    const { feed_id, analyzed } = reference ?? notFound(`"${given}" in the resource "${key}"`);
    await lockFeed(tx, feed_id);
    const newest = await newestAnalysisOf(tx, feed_id);
    // One that waits behind a sync gives way, since someone is waiting now.
    if (newest && (isOpen(newest) ? newest.lane === URGENT_LANE : analyzed)) return { feed_id, analysis_id: newest.id };
    const opened = await openAnalysis(intake, tx, feed_id, { cause: "keep" });
    return { feed_id, analysis_id: opened.id, launch: () => opened.launch() };
  });
  await launch?.();
  return kept;
}
