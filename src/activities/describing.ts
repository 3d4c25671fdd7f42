// The steps in which a model describes a file: which is next, and how its answers are saved.
import { createHash } from "node:crypto";
import type { Part } from "../analyzers/analyzer.ts";
import { spool } from "../analyzers/spool.ts";
import type { Analysis } from "../catalog/analyses.ts";
import { checkpointsOf, clearCheckpoints, saveCheckpoint } from "../catalog/checkpoints.ts";
import type { Tx } from "../catalog/database.ts";
import { noteProgress } from "../catalog/deadlines.ts";
import { inferEdges } from "../catalog/edges.ts";
import { type FileFeed, hasBytes } from "../catalog/feeds.ts";
import { log } from "../catalog/log.ts";
import { forgetMiss, recordMiss } from "../catalog/missed.ts";
import { feedResult, feedResults, reuseStep, savedSteps, saveStep, type StepKey } from "../catalog/steps.ts";
import { asKnownTags, tagFeeds } from "../catalog/tags.ts";
import { readSettings } from "../catalog/tenants.ts";
import { withScratch } from "../intake/scratch.ts";
import { type Serving, serving } from "../models/backends.ts";
import { MODEL_STEP_NAMES, modelStepsFor } from "../models/steps/index.ts";
import type { ModelStep, Subject } from "../models/steps/step.ts";
import type { Summary } from "../models/steps/summary.ts";
import { indexFeed } from "../search/indexing.ts";
import type { Errand, ErrandFinder, Standing } from "./errand.ts";
import { type Services, whileOpen } from "./services.ts";
import { subjectOf } from "./subject.ts";

interface Task {
  step: ModelStep;
  key: StepKey;
  parts: Part[];
  backend: Serving;
  feed: FileFeed;
  subject: Subject;
}

/** Reuses each step whose result is still valid, up to the first that has to be asked for. */
export const nextDescription: ErrandFinder = async (services, standing) => {
  const { tx, ref, feed, backends, had } = standing;
  if (!hasBytes(feed)) return undefined;
  const unreadable = had.some(({ name, error }) => name !== "metadata" && error?.kind === "unreadable");
  const facts = { mime: ref.mime, settings: await readSettings(tx), unreadable };

  for (const step of modelStepsFor(ref.mime)) {
    const backend = serving(backends, step.role(ref.mime));
    if (!backend || had.some(({ name }) => name === step.name)) continue;
    const parts = await step.parts(subjectOf(services, (work) => work(tx), feed, facts));
    if (parts.length === 0) continue;

    const key = { name: step.name, digest: feed.digest, basis: basisOf(step, facts, backend) };
    if (await reuse(standing, feed, step, key)) continue;
    const subject = subjectOf(services, services.catalog.tenant(ref.tenantId), feed, facts);
    return errandFor(services, standing, { step, key, parts, backend, feed, subject });
  }
  if (!had.some(({ name, error }) => error?.kind === "model" && MODEL_STEP_NAMES.includes(name)))
    await forgetMiss(tx, feed.id);
  return undefined;
};

function basisOf(step: ModelStep, facts: Pick<Subject, "mime" | "settings">, { model, settings }: Serving): string {
  const { base_url, routine_effort, context_tokens } = settings;
  const chat = step.role(facts.mime) !== "transcription" && [routine_effort, context_tokens];
  return createHash("sha256")
    .update(JSON.stringify([facts.mime, step.basis(facts), base_url, model, chat]))
    .digest("hex");
}

async function reuse({ tx, ref, analysis }: Standing, feed: FileFeed, step: ModelStep, key: StepKey): Promise<boolean> {
  if (analysis.forced.some((name) => (name === "caption" ? "summary" : name) === step.name)) return false;
  const current = await feedResults(tx, feed.id).execute();
  const last = (await savedSteps(tx, feed)).find(
    ({ name, basis, failed }) => name === key.name && basis === key.basis && !failed,
  );
  if (!last || current.some(({ id, name }) => step.after.includes(name) && id > last.id)) return false;

  reuseStep(tx, analysis, last);
  log(tx, analysis.id, `${key.name}: cached`);
  if (step.name === "summary") await keepCaption(tx, analysis, feed, ref.mime, last.id);
  if (!current.some(({ id }) => id === last.id)) await takeUp(tx, feed, step);
  return true;
}

function errandFor(services: Services, { ref, analysis }: Standing, task: Task): Errand {
  const { step, key, parts, backend, feed, subject } = task;
  const startedAt = new Date();

  async function save(tx: Tx, answers: unknown[]) {
    const joined = step.join(answers);
    const run =
      "result" in joined
        ? joined
        : { ...joined, result: await withScratch(services.scratch, (folder) => spool(joined.sections, folder)) };
    const id = await saveStep(tx, analysis, key, { startedAt, ...run });
    clearCheckpoints(tx, key);
    log(tx, analysis.id, `${key.name}: done by ${backend.model} in ${Date.now() - startedAt.getTime()} ms`);
    if (step.name === "summary") await keepCaption(tx, analysis, feed, ref.mime, id);
    await takeUp(tx, feed, step);
  }

  return {
    name: step.name,
    backend,
    async run(model, makeWay) {
      const answers =
        parts.length > 1 ? await whileOpen(services, ref, (tx) => checkpointsOf(tx, key)) : new Map<number, unknown>();
      for (const part of parts.filter(({ number }) => !answers.has(number))) {
        answers.set(part.number, await step.ask(model, subject, part));
        if (parts.every(({ number }) => answers.has(number))) break;
        await whileOpen(services, ref, (tx) => {
          saveCheckpoint(tx, key, part.number, answers.get(part.number));
          log(tx, analysis.id, `${key.name}: part ${answers.size} of ${parts.length}`);
          noteProgress(tx, analysis.id);
        });
        if (await makeWay()) return;
      }
      await whileOpen(services, ref, (tx) =>
        save(
          tx,
          parts.map(({ number }) => answers.get(number)),
        ),
      );
    },
    async fail(tx, error) {
      await saveStep(tx, analysis, key, { startedAt, error });
      if (error.kind === "model") await recordMiss(tx, feed.id, backend.resource.id);
    },
  };
}

/** A result that is new to a feed is indexed, and a summary's tags replace those of the last. */
async function takeUp(tx: Tx, feed: FileFeed, step: ModelStep): Promise<void> {
  if (step.name === "summary") {
    const { tags } = (await feedResult(tx, feed.id, "summary")) as Summary;
    inferEdges(tx, feed.id, "summary", await tagFeeds(tx, await asKnownTags(tx, tags)));
  }
  await indexFeed(tx, feed.id);
}

/** An image's summary is its caption too. */
async function keepCaption(tx: Tx, analysis: Analysis, feed: FileFeed, mime: string, summaryId: number) {
  if (!mime.startsWith("image/")) return;
  const key = { name: "caption", digest: feed.digest, basis: String(summaryId) };
  const saved = (await savedSteps(tx, feed)).find(({ name, basis }) => name === key.name && basis === key.basis);
  if (saved) {
    reuseStep(tx, analysis, saved);
    return;
  }
  const { summary } = (await feedResult(tx, feed.id, "summary")) as Summary;
  await saveStep(tx, analysis, key, { startedAt: new Date(), result: summary });
}
