// The one runner behind every step's activity: it reads in a reader process, then saves and indexes the result.
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { activityInfo, cancellationSignal } from "@temporalio/activity";
import type { Part, Step } from "../analyzers/analyzer.ts";
import { stepFor } from "../analyzers/index.ts";
import { Unreadable } from "../analyzers/readers/pool.ts";
import { unspool } from "../analyzers/spool.ts";
import { getAnalysis, isAtWork } from "../catalog/analyses.ts";
import { clearCheckpoints } from "../catalog/checkpoints.ts";
import type { Tx } from "../catalog/database.ts";
import { noteProgress } from "../catalog/deadlines.ts";
import { feedOf } from "../catalog/feeds.ts";
import { log } from "../catalog/log.ts";
import { resultOf, saveStep, stepsOf } from "../catalog/steps.ts";
import type { StepError } from "../catalog/tables.ts";
import { readSettings } from "../catalog/tenants.ts";
import { TEXT_STEPS } from "../catalog/text.ts";
import { bytesOfFeed } from "../intake/bytes.ts";
import type { AnalysisRef } from "../intake/contract.ts";
import { Unreachable } from "../resources/source.ts";
import { indexFeed } from "../search/indexing.ts";
import { KEEPERS } from "./keepers.ts";
import { type Outcome, readParts } from "./parts.ts";
import { basisOf } from "./reuse.ts";
import { asFile, type Services, Stopped, whileOpen } from "./services.ts";

export interface StepRef extends AnalysisRef {
  mime: string;
}

/** Says whether the step is saved. A parted step is not when it has more to do than it should do just now. */
export async function runStep(services: Services, name: string, ref: StepRef): Promise<boolean> {
  const step = stepFor(ref.mime, name);
  const givesText = TEXT_STEPS.includes(name);
  const startedAt = new Date();
  const { analysis, feed, withBytes, settings, earlier } = await prepare(services, ref, step);
  const key = { name, digest: feed.digest, basis: basisOf(ref.mime, name, settings) };
  const scratch = await mkdtemp(join(services.scratch, "step-"));

  function job(folder: string, part?: Part): Promise<unknown> {
    const input = { mime: ref.mime, size: feed.size, settings, scratch: folder, results: part ? {} : earlier.results };
    const options = { signal: cancellationSignal(), lane: activityInfo().isLocal ? undefined : analysis.lane };
    return withBytes((path) => services.readers.run({ step: name, input: { ...input, path }, part }, options));
  }

  async function read(): Promise<Outcome | undefined> {
    try {
      if (feed.size === 0) throw new Unreadable("The file is empty.");
      if (earlier.error) return { error: earlier.error };
      if ("read" in step) return { result: await job(scratch) };
      return await readParts(services, { ref, key, unit: step.unit, scratch, job });
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      return { error: { kind: "unreadable", message: error.message } };
    }
  }

  const save = ({ result, error }: Outcome) =>
    whileOpen(services, ref, async (tx) => {
      const keep = KEEPERS[name];
      const kept = keep && !error ? await keep(services, tx, analysis, feed, result) : result;
      const sections = givesText && result !== undefined ? unspool(scratch) : [];
      await saveStep(tx, analysis, key, { startedAt, own: keep !== undefined, result: kept, sections, error });
      log(tx, analysis.id, `${name}: ${error ? error.message : `done in ${Date.now() - startedAt.getTime()} ms`}`);
      if (!error) noteProgress(tx, analysis.id);
      if (!error && "parts" in step) clearCheckpoints(tx, key);
      if (givesText) await indexFeed(tx, feed.id);
    });

  try {
    // An attempt that was cut off after its commit has already saved it.
    if (!earlier.saved) {
      // Whoever watches sees which step is taking its time.
      if (!activityInfo().isLocal) await whileOpen(services, ref, (tx) => log(tx, analysis.id, `${name}: started`));
      const outcome = await read();
      if (!outcome) return false;
      await save(outcome);
    }
  } catch (error) {
    if (error instanceof Unreachable) await save({ error: { kind: "unreachable", message: error.message } });
    throw error;
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
  return true;
}

/** This takes no lock. Should the feed get new bytes from here on, the analysis has ended and nothing is saved. */
const prepare = (services: Services, { tenantId, analysisId }: StepRef, step: Step) =>
  services.catalog.routinely(tenantId, async (tx) => {
    const [analysis, feed, settings, had] = await Promise.all([
      getAnalysis(tx, analysisId),
      feedOf(tx, analysisId),
      readSettings(tx),
      stepsOf(tx, analysisId),
    ]);
    if (!isAtWork(analysis)) throw new Stopped();
    const [withBytes, earlier] = await Promise.all([bytesOfFeed(services, tx, feed), earlierSteps(tx, had, step)]);
    return { analysis, feed: asFile(feed), withBytes, settings, earlier };
  });

/** What this analysis already has: the step itself, and the results or the error of the steps that it comes after. */
async function earlierSteps(tx: Tx, had: Awaited<ReturnType<typeof stepsOf>>, { name, after = [] }: Step) {
  const results: Record<string, unknown> = {};
  let error: StepError | undefined;
  for (const earlier of had.filter((step) => after.includes(step.name))) {
    error ??= earlier.error ?? undefined;
    results[earlier.name] = await resultOf(tx, earlier.id);
  }
  return { results, error, saved: had.some((step) => step.name === name && step.error?.kind !== "unreachable") };
}
