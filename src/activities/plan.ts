import { activityInfo } from "@temporalio/activity";
import { typeToReadAs } from "../analyzers/content-types.ts";
import { analyzerFor, stepsFor } from "../analyzers/index.ts";
import { MAX_DEPTH } from "../analyzers/limits.ts";
import {
  type Analysis,
  disownUnfinishedChildren,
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
import { bytesOfFeed } from "../intake/bytes.ts";
import type { AnalysisRef } from "../intake/contract.ts";
import { backendsOf } from "../models/backends.ts";
import { indexFeed } from "../search/indexing.ts";
import { photoNamerOf } from "./place.ts";
import { basisOf, validResults } from "./reuse.ts";
import { asFile, lockAnalysis, type Services, whileOpen } from "./services.ts";
import { refreshOriginal } from "./source.ts";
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
  /** The staged file replaces one that is stored. */
  returning: boolean;
  hasChildren: boolean;
  hasBackend: boolean;
  /** It may have a position, and the tenant has a resource that names it. */
  hasPlaces: boolean;
}

/** The first activity. It reuses every result that is still valid, and says what is left to do. */
export async function plan(services: Services, ref: AnalysisRef): Promise<Plan | Unread> {
  const { catalog } = services;
  const readsNothing = await catalog.asTenant(ref.tenantId, async (tx) => {
    const { analysis, feed } = await lockAnalysis(tx, ref.analysisId);
    await begin(services, tx, analysis);
    return analysis.cause === "edge" || feed.mime === null;
  });
  if (readsNothing) return whileOpen(services, ref, (...standing) => planUnread(services, ...standing));
  await refreshOriginal(services, ref);

  const { feed, withBytes } = await whileOpen(services, ref, async (tx, _analysis, feed) => ({
    feed: asFile(feed),
    withBytes: await bytesOfFeed(services, tx, feed),
  }));
  const mime = await withBytes((path) => typeToReadAs(path, feed.mime));
  const planned = await whileOpen(services, ref, (tx, analysis) => planSteps(tx, analysis, feed, mime));
  await catalog.asTenant(ref.tenantId, (tx) => indexFeed(tx, feed.id));
  return planned;
}

/** Ties the row to this run. Another run than the row knows is a reset from Temporal, which opens it again. */
async function begin({ queueSeconds }: Services, tx: Tx, analysis: Analysis): Promise<Analysis> {
  const { id, feed_id } = analysis;
  const run_id = activityInfo().workflowExecution?.runId;
  if (analysis.run_id === run_id) return analysis;
  if (analysis.run_id === null) return updateAnalysis(tx, id, { run_id, workflow: "open" });
  if (!(await isLastWord(tx, analysis))) return analysis;

  await supersedeEdgeAnalyses(tx, [feed_id]);
  await forgetFailedSteps(tx, id);
  await disownUnfinishedChildren(tx, id);
  await log(tx, id, "started again from Temporal");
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
  const settings = await readSettings(tx);
  const steps = stepsFor(mime).filter(({ name }) => name !== "children" || feed.depth < MAX_DEPTH);

  // This activity can run again after a crash, when some of the steps that it planned have been saved.
  const had = new Set((await stepsOf(tx, analysis.id)).map(({ name }) => name));
  const wanted = steps.map(({ name, after = [] }) => {
    const forced = analysis.forced.includes(name) && !had.has(name);
    return { name, after, forced, basis: basisOf(mime, name, settings) };
  });
  const placement = { name: "placement", after: [], forced: false, basis: "" };
  const valid = validResults([...wanted, placement], await savedSteps(tx, feed));

  await log(tx, analysis.id, `reading ${mime} with the ${analyzerFor(mime).name} analyzer`);
  for (const result of valid.values()) {
    if (had.has(result.name)) continue;
    await reuseStep(tx, analysis, result);
    await log(tx, analysis.id, `${result.name}: cached`);
  }

  return {
    kind: "file",
    mime,
    steps: steps
      .filter(({ name }) => !valid.has(name))
      .map(({ name, after = [], quickBelow = 0 }) => ({ name, after, quick: feed.size < quickBelow })),
    returning: feed.staged !== null && (await originalOf(tx, feed.id)) !== undefined,
    hasChildren: steps.some(({ name }) => name === "children"),
    hasPlaces: steps.some(({ name }) => name === "location") && (await photoNamerOf(tx)) !== undefined,
    hasBackend: (await backendsOf(tx)).length > 0,
  };
}
