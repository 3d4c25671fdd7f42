import { activityInfo } from "@temporalio/activity";
import { analyzerFor, stepsFor } from "../analyzers/index.ts";
import { MAX_DEPTH } from "../analyzers/limits.ts";
import {
  type Analysis,
  disownUnfinishedChildren,
  isAtWork,
  isLastWord,
  supersedeEdgeAnalyses,
  updateAnalysis,
} from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import { queueDeadline } from "../catalog/deadlines.ts";
import type { FileFeed } from "../catalog/feeds.ts";
import { log } from "../catalog/log.ts";
import { originalOf } from "../catalog/references.ts";
import { forgetFailedSteps, reuseStep, savedSteps, stepsOf } from "../catalog/steps.ts";
import { readSettings } from "../catalog/tenants.ts";
import type { AnalysisRef } from "../intake/contract.ts";
import { backendsOf } from "../models/backends.ts";
import { indexFeed } from "../search/indexing.ts";
import { photoNamerOf } from "./place.ts";
import { basisOf, validResults } from "./reuse.ts";
import { asFile, lockAnalysis, type Services, Stopped, whileOpen } from "./services.ts";
import { catchUp, prepareLook } from "./source.ts";
import { planUnread, type Unread } from "./unread.ts";

export interface PlannedStep {
  name: string;
  after: string[];
  quick: boolean;
}

export interface Plan {
  kind: "file";
  /** The content type that the file is read as. */
  mime: string;
  /** The steps that have no valid result, each after those that it names. */
  steps: PlannedStep[];
  staged: boolean;
  /** The staged file replaces one that is stored. */
  returning: boolean;
  hasBackend: boolean;
  /** It may have a position, and the tenant has a resource that names it. */
  hasPlaces: boolean;
}

/** The first activity. It reuses every result that is still valid, and says what is left to do. */
export async function plan(services: Services, ref: AnalysisRef): Promise<Plan | Unread> {
  const next = await services.catalog.routinely(ref.tenantId, async (tx) => {
    const { analysis: found, feed } = await lockAnalysis(tx, ref.analysisId);
    const analysis = await begin(services, tx, found);
    if (!isAtWork(analysis)) return undefined;
    if (analysis.cause === "edge" || feed.mime === null) return planUnread(services, tx, analysis, feed);
    // Thrown here, an error would undo `begin`, and a run that was reset would start over for ever.
    return prepareLook(services, ref, tx, feed, feed.mime).catch(
      (error: unknown) => () => Promise.reject(error as Error),
    );
  });
  if (!next) throw new Stopped();
  if ("kind" in next) return next;

  const { mime, there } = await next();
  return whileOpen(services, ref, async (tx, analysis, known) => {
    const feed = asFile(there ? await catchUp(tx, analysis.id, known, there) : known);
    const planned = await planSteps(tx, analysis, feed, mime);
    await indexFeed(tx, feed.id);
    return planned;
  });
}

/** Ties the row to this run. Another run than the row knows is a reset from Temporal, which opens it again. */
async function begin({ queueSeconds }: Services, tx: Tx, analysis: Analysis): Promise<Analysis> {
  const { id, feed_id } = analysis;
  const run_id = activityInfo().workflowExecution?.runId;
  if (analysis.run_id === run_id) return analysis;
  if (analysis.run_id === null) return updateAnalysis(tx, id, { run_id, workflow: "open" });
  if (!(await isLastWord(tx, analysis))) return analysis;

  await supersedeEdgeAnalyses(tx, [feed_id]);
  forgetFailedSteps(tx, id);
  await disownUnfinishedChildren(tx, id);
  log(tx, id, "started again from Temporal");
  const cleared = {
    error: null,
    started_at: null,
    finished_at: null,
    time_left: null,
    slot: null,
    machine: null,
    conversation: null,
  };
  const deadline_at = queueDeadline(queueSeconds);
  return updateAnalysis(tx, id, { ...cleared, status: "queued", deadline_at, run_id, workflow: "open" });
}

async function planSteps(tx: Tx, analysis: Analysis, feed: FileFeed, mime: string): Promise<Plan> {
  const steps = stepsFor(mime).filter(({ name }) => name !== "children" || feed.depth < MAX_DEPTH);
  const [settings, begun, saved, backends, photoNamer, replaced] = await Promise.all([
    readSettings(tx),
    stepsOf(tx, analysis.id),
    savedSteps(tx, feed),
    backendsOf(tx),
    steps.some(({ name }) => name === "location") ? photoNamerOf(tx) : undefined,
    feed.staged ? originalOf(tx, feed.id) : undefined,
  ]);

  // This activity can run again after a crash, when some of the steps that it planned have been saved.
  const had = new Set(begun.map(({ name }) => name));
  const wanted = steps.map(({ name, after = [] }) => {
    const forced = analysis.forced.includes(name) && !had.has(name);
    return { name, after, forced, basis: basisOf(mime, name, settings) };
  });
  const placement = { name: "placement", after: [], forced: false, basis: "" };
  const valid = validResults([...wanted, placement], saved);

  log(tx, analysis.id, `reading ${mime} with the ${analyzerFor(mime).name} analyzer`);
  for (const result of valid.values()) {
    if (had.has(result.name)) continue;
    reuseStep(tx, analysis, result);
    log(tx, analysis.id, `${result.name}: cached`);
  }

  return {
    kind: "file",
    mime,
    steps: steps
      .filter(({ name }) => !valid.has(name))
      .map(({ name, after = [], quickBelow = 0 }) => ({ name, after, quick: feed.size < quickBelow })),
    staged: feed.staged !== null,
    returning: replaced !== undefined,
    hasPlaces: photoNamer !== undefined,
    hasBackend: backends.length > 0,
  };
}
