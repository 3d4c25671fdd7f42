import { patternsFor } from "../analyzers/content-types.ts";
import { type Analysis, getAnalysis, isLastWord } from "../catalog/analyses.ts";
import { lock, lockShared, type Tx } from "../catalog/database.ts";
import { type FileFeed, hasBytes, lockFeed, updateFeed } from "../catalog/feeds.ts";
import { log } from "../catalog/log.ts";
import { anyReferenceIn, originalOf, type Reference, referenceAt, saveReference } from "../catalog/references.ts";
import { activeResources, type Resource } from "../catalog/resources.ts";
import { saveStep, type StepRun } from "../catalog/steps.ts";
import type { StepError } from "../catalog/tables.ts";
import { takesUploads } from "../resources/index.ts";
import { Unreachable } from "../resources/source.ts";
import type { AnalysisRef } from "./contract.ts";
import { storagePaths } from "./paths.ts";
import type { Intake } from "./services.ts";

/** No store will take the file, and trying again would not change that. */
export class NowhereToGo extends Error {}

type StagedFeed = FileFeed & { staged: string; path: string };

/** Only back where its feed is stored; where an agent chose; or back if it can go there, and else to the default. */
type Choice = { by: "return" } | { by: "agent"; resource: string; reason: string } | { by: "default" };

const MAX_PATHS_TRIED = 100;
const MAX_REASON = 500;

/** The stores that would take a file: the default storage first, then by key. */
export async function candidatesFor(tx: Tx, { mime, size }: { mime: string; size: number }): Promise<Resource[]> {
  const patterns = patternsFor(mime);
  return (await activeResources(tx)).filter(
    (resource) =>
      takesUploads(resource) &&
      resource.accepts.some((pattern) => patterns.includes(pattern)) &&
      size <= (resource.max_bytes ?? Infinity),
  );
}

/** Moves an analysis's staged file into a store. Once the feed has a newer analysis, the file is that one's to place. */
export const placeStaged = (intake: Intake, ref: AnalysisRef, choice: Choice) =>
  intake.placements.add(() => move(intake, ref, choice));

async function move(intake: Intake, ref: AnalysisRef, choice: Choice): Promise<void> {
  const startedAt = new Date();
  const outcome = await intake.catalog.asTenant(ref.tenantId, async (tx) => {
    const analysis = await getAnalysis(tx, ref.analysisId);
    const feed = await lockFeed(tx, analysis.feed_id);
    const { staged, path } = feed;
    if (!staged || !path || !hasBytes(feed) || analysis.cause === "edge" || !(await isLastWord(tx, analysis)))
      return {};

    try {
      const result = await place(intake, tx, { ...feed, staged, path }, choice);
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
  log(tx, analysis.id, `placement: ${line}`);
}

async function place(intake: Intake, tx: Tx, feed: StagedFeed, choice: Choice) {
  const original = await originalOf(tx, feed.id);
  const chosen = choose(await candidatesFor(tx, feed), original, choice);
  if (!chosen && choice.by === "return") return undefined;
  if (!chosen) throw new NowhereToGo(`No active store accepts ${feed.mime} at ${feed.size} bytes.`);

  const { resource, by, reason } = chosen;
  const own = original?.resource_id === resource.id ? original : undefined;
  const { path, version } = await intake.originals.use(intake.staging.placeOf(feed.staged), feed.staged, (file) =>
    write(intake, tx, feed, file, resource, own),
  );
  const { id: feed_id, mime, digest } = feed;
  saveReference(tx, { feed_id, resource_id: resource.id, role: "original", path, mime, version, digest });
  await updateFeed(tx, feed.id, { staged: null });
  return { resource: resource.key, path, by, reason: reason.slice(0, MAX_REASON) };
}

function choose(candidates: Resource[], original: Reference | undefined, choice: Choice) {
  if (choice.by === "agent") {
    const named = candidates.find(({ key }) => key === choice.resource);
    return named && { ...choice, resource: named };
  }
  const former = candidates.find(({ id }) => id === original?.resource_id);
  if (former) return { resource: former, by: "return", reason: "The file was stored here before." };
  const [first] = candidates;
  if (!first || choice.by === "return") return undefined;
  const reason = first.default_storage ? "It is the default storage." : "It is the first store that accepts the file.";
  return { resource: first, by: "default", reason };
}

/** Writes to the first path that is free, or that holds the bytes which xixo last wrote there for this feed. */
export async function write(
  intake: Intake,
  tx: Tx,
  feed: Pick<StagedFeed, "id" | "path" | "digest">,
  file: string,
  resource: Resource,
  own?: Reference,
) {
  const store = intake.resources.store(resource);
  // A sync of this store must not take the file for a stranger's before its reference is saved.
  await lockShared(tx, `store ${resource.id}`);

  // Looking for a file that a folder held shows when it is no longer mounted. What was written there would be hidden.
  const held = store.localPath && (await anyReferenceIn(tx, resource.id));
  if (held) await store.find(held.path);

  async function tryPath(path: string): Promise<string | undefined> {
    // In lower case, for the file systems on which two spellings are one file.
    await lock(tx, `store ${resource.id} ${path.toLowerCase()}`);
    const holder = await referenceAt(tx, resource.id, path);
    if (holder && holder.feed_id !== feed.id) return undefined;
    const put = (replace: boolean) => store.write(path, file, { replace });
    const written = await put(false);
    if (written) return written;

    const there = await intake.originals.inspect({ ...resource, source: store, path }, holder);
    // An attempt that was cut off before its commit has already written it.
    if (there?.digest === feed.digest) return there.version;
    return there && there.digest === holder?.written ? put(true) : undefined;
  }

  const paths = storagePaths(feed.path, feed.id);
  for (let tried = 0; tried < MAX_PATHS_TRIED; tried++) {
    const path = tried === 0 && own ? own.path : (paths.next().value as string);
    const version = await tryPath(path);
    if (version) return { path, version };
  }
  throw new NowhereToGo(`The store "${resource.key}" refused every name for the file.`);
}
