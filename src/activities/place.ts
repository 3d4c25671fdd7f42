// The step that asks a places resource for the address of an image's position.
import { cancellationSignal } from "@temporalio/activity";
import { spool } from "../analyzers/spool.ts";
import type { Analysis } from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import { noteProgress } from "../catalog/deadlines.ts";
import type { Feed } from "../catalog/feeds.ts";
import { log } from "../catalog/log.ts";
import { activeResources, recordHealth } from "../catalog/resources.ts";
import { resultOf, reuseStep, savedSteps, saveStep, stepsOf, type StepRun } from "../catalog/steps.ts";
import type { AnalysisRef } from "../intake/contract.ts";
import { withScratch } from "../intake/scratch.ts";
import type { Position } from "../resources/capabilities.ts";
import { places } from "../resources/places.ts";
import { Unreachable } from "../resources/source.ts";
import { indexFeed } from "../search/indexing.ts";
import { validResults } from "./reuse.ts";
import { asFile, type Services, whileOpen } from "./services.ts";

const PLACE = "place";

/** The resource that names where photos were taken, if the tenant has switched one on. */
export const photoNamerOf = async (tx: Tx) =>
  (await activeResources(tx, places.type)).find(({ settings }) => settings.name_photos === true);

/** What there is to ask, unless the analysis has no position or already has this step. */
async function questionOf(tx: Tx, analysis: Analysis, feed: Feed) {
  const had = await stepsOf(tx, analysis.id);
  const location = had.find(({ name }) => name === "location");
  const position = location && ((await resultOf(tx, location.id)) as Position | null);
  const resource = await photoNamerOf(tx);
  if (!position || !resource || had.some(({ name }) => name === PLACE)) return undefined;
  const basis = JSON.stringify([resource.settings.base_url, resource.settings.language]);
  return { resource, position, locationId: location.id, key: { name: PLACE, digest: asFile(feed).digest, basis } };
}

/** Reuses an address that is still valid, and says whether one has to be asked for. */
export const planPlace = (services: Services, ref: AnalysisRef): Promise<boolean> =>
  whileOpen(services, ref, async (tx, analysis, feed) => {
    const question = await questionOf(tx, analysis, feed);
    if (!question) return false;
    const saved = (await savedSteps(tx, asFile(feed))).filter(({ id }) => id > question.locationId);
    const wanted = { ...question.key, after: [], forced: analysis.forced.includes(PLACE) };
    const valid = validResults([wanted], saved).get(PLACE);
    if (!valid) return true;
    reuseStep(tx, analysis, valid);
    log(tx, analysis.id, `${PLACE}: cached`);
    await indexFeed(tx, feed.id);
    return false;
  });

/** A photo is worth keeping without its address, so a server that is away leaves an error on this step alone. */
export async function place(services: Services, ref: AnalysisRef): Promise<void> {
  const startedAt = new Date();
  const question = await whileOpen(services, ref, questionOf);
  if (!question) return;
  const { resource, position, key } = question;

  async function ask(): Promise<Omit<StepRun, "startedAt">> {
    try {
      const text = await services.resources.connectAs(places, resource).addressOf(position, cancellationSignal());
      const sections = text ? [{ text }] : [];
      return { sections, result: await withScratch(services.scratch, (folder) => spool(sections, folder)) };
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      return { error: { kind: "unreachable", message: error.message } };
    }
  }

  const run = await ask();
  const problem = run.error?.message;
  await whileOpen(services, ref, async (tx, analysis, feed) => {
    await saveStep(tx, analysis, key, { startedAt, ...run });
    log(tx, analysis.id, `${PLACE}: ${problem ?? `done in ${Date.now() - startedAt.getTime()} ms`}`);
    noteProgress(tx, analysis.id);
    await indexFeed(tx, feed.id);
    if (problem || resource.away) await recordHealth(tx, resource.id, { away: problem !== undefined, problem });
  });
}
