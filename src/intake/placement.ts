import { type Analysis, getAnalysis, newestAnalysisOf } from "../catalog/analyses.ts";
import { lock, type Tx } from "../catalog/database.ts";
import { type FileFeed, hasBytes, lockFeed, updateFeed } from "../catalog/feeds.ts";
import { log } from "../catalog/log.ts";
import { originalOf, type Reference, referenceAt, saveReference } from "../catalog/references.ts";
import { listResources, type Resource } from "../catalog/resources.ts";
import { saveStep, type StepRun } from "../catalog/steps.ts";
import type { StepError } from "../catalog/tables.ts";
import { servesStorage } from "../resources/index.ts";
import { inspect, Unreachable } from "../resources/store.ts";
import type { AnalysisRef } from "./contract.ts";
import { storagePaths } from "./paths.ts";
import type { Intake } from "./services.ts";

/** No store will take the file, and trying again would not change that. */
export class NowhereToGo extends Error {}

type StagedFeed = FileFeed & { staged: string; path: string };

const MAX_PATHS_TRIED = 100;

/** The stores that would take a file: the default storage first, then by key. */
export async function candidatesFor(tx: Tx, { mime, size }: { mime: string; size: number }): Promise<Resource[]> {
  const patterns = [mime, mime.replace(/\/.*/, "/*"), "*/*"];
  return (await listResources(tx)).filter(
    (resource) =>
      servesStorage(resource) &&
      !resource.archived &&
      resource.accepts.some((pattern) => patterns.includes(pattern)) &&
      size <= (resource.max_bytes ?? Infinity),
  );
}

/**
 * Moves an analysis's staged file into a store: back where its feed is stored if it can go there, and otherwise, when
 * `settling`, to the default. Once the feed has a newer analysis, its file is that one's to place.
 */
export async function placeStaged(intake: Intake, ref: AnalysisRef, { settling }: { settling: boolean }) {
  const startedAt = new Date();
  const outcome = await intake.catalog.asTenant(ref.tenantId, async (tx) => {
    const analysis = await getAnalysis(tx, ref.analysisId);
    const feed = await lockFeed(tx, analysis.feed_id);
    const { staged, path } = feed;
    if (!staged || !path || !hasBytes(feed) || (await newestAnalysisOf(tx, feed.id))?.id !== analysis.id) return {};

    try {
      const result = await place(intake, tx, { ...feed, staged, path }, settling);
      if (!result) return {};
      await record(tx, analysis, feed, { startedAt, result }, `stored in ${result.resource} as ${result.path}`);
      return { placed: staged };
    } catch (failure) {
      if (!(failure instanceof Unreachable || failure instanceof NowhereToGo)) throw failure;
      const error: StepError = {
        kind: failure instanceof Unreachable ? "unreachable" : "nowhere",
        message: failure.message,
      };
      await record(tx, analysis, feed, { startedAt, error }, error.message);
      return { failure };
    }
  });
  if (outcome.failure) throw outcome.failure;
  if (outcome.placed) await intake.staging.remove(outcome.placed);
}

async function record(tx: Tx, analysis: Analysis, { digest }: FileFeed, run: StepRun, line: string): Promise<void> {
  await saveStep(tx, analysis, { name: "placement", digest, basis: "" }, { ...run, own: true });
  await log(tx, analysis.id, `placement: ${line}`);
}

async function place(intake: Intake, tx: Tx, feed: StagedFeed, settling: boolean) {
  const original = await originalOf(tx, feed.id);
  const candidates = await candidatesFor(tx, feed);
  const former = candidates.find(({ id }) => id === original?.resource_id);
  if (!former && !settling) return undefined;
  const resource = former ?? candidates[0];
  if (!resource) throw new NowhereToGo(`No active store accepts ${feed.mime} at ${feed.size} bytes.`);

  const { path, version } = await write(intake, tx, feed, resource, former && original);
  const { id: feed_id, mime, digest } = feed;
  await saveReference(tx, { feed_id, resource_id: resource.id, role: "original", path, mime, version, digest });
  await updateFeed(tx, feed.id, { staged: null });

  const reason = resource.default_storage
    ? "It is the default storage."
    : "It is the first store that accepts the file.";
  const why = former ? { by: "return", reason: "The file was stored here before." } : { by: "default", reason };
  return { resource: resource.key, path, ...why };
}

/** Writes to the first path that is free, or that holds the bytes which xixo last wrote there for this feed. */
async function write(intake: Intake, tx: Tx, feed: StagedFeed, resource: Resource, own?: Reference) {
  const store = intake.openStore(resource);

  async function tryPath(path: string): Promise<string | undefined> {
    // In lower case, for the file systems on which two spellings are one file.
    await lock(tx, `store ${resource.id} ${path.toLowerCase()}`);
    const holder = await referenceAt(tx, resource.id, path);
    if (holder && holder.feed_id !== feed.id) return undefined;
    const source = intake.staging.pathOf(feed.staged);
    const written = await store.write(path, source, { replace: false });
    if (written) return written;

    const there = await inspect(store, path, holder);
    // An attempt that was cut off before its commit has already written it.
    if (there?.digest === feed.digest) return there.version;
    return there && there.digest === holder?.digest ? store.write(path, source, { replace: true }) : undefined;
  }

  const paths = storagePaths(feed.path, feed.id);
  for (let tried = 0; tried < MAX_PATHS_TRIED; tried++) {
    const path = tried === 0 && own ? own.path : (paths.next().value as string);
    const version = await tryPath(path);
    if (version) return { path, version };
  }
  throw new NowhereToGo(`The store "${resource.key}" refused every name for the file.`);
}
