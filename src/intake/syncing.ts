// What a sync or a keep does with the entries that a source lists.
import { posix } from "node:path";
import { contentTypeOf } from "../analyzers/content-types.ts";
import { queueAnalyses } from "../catalog/analyses.ts";
import { lock, storable, type Tx } from "../catalog/database.ts";
import { forgottenAt } from "../catalog/forgotten.ts";
import { Refusal } from "../catalog/refusal.ts";
import { type Resource, resourceNamed } from "../catalog/resources.ts";
import { createRun, openSyncOf } from "../catalog/runs.ts";
import * as synced from "../catalog/synced.ts";
import type { Cause } from "../catalog/tables.ts";
import { bulkLanes } from "../models/lanes.ts";
import type { Entry } from "../resources/source.ts";
import type { Intake } from "./services.ts";

/** Starts a sync of a resource, unless one is open, and returns its run's id. */
export async function syncResource(intake: Intake, tenantId: number, key: string): Promise<number> {
  const run = await intake.catalog.asTenant(tenantId, async (tx) => {
    const { id } = await sourceNamed(intake, tx, key);
    await lock(tx, `sync ${id}`);
    return (await openSyncOf(tx, id)) ?? createRun(tx, { kind: "sync", resource_id: id });
  });
  await intake.workflows.startRun(run);
  return run.id;
}

export async function sourceNamed(intake: Intake, tx: Tx, key: string): Promise<Resource> {
  const resource = await resourceNamed(tx, key);
  if (resource.archived) throw new Refusal("invalid", "archived", `The resource "${key}" is archived.`);
  requireSource(intake, resource);
  return resource;
}

export function requireSource({ resources }: Intake, resource: Resource): void {
  if (resources.connect(resource).source) return;
  throw new Refusal("invalid", "cannot_sync", `A resource of type ${resource.type} holds nothing to sync.`);
}

const asFound = ({ path, version, mime, title, content }: Entry): synced.Found => ({
  ...{ path, version, key: posix.basename(path), mime: mime ?? contentTypeOf(path) },
  ...{ title: title ? storable(title.slice(0, 500)) : null, kept: content !== undefined },
});

/** Gives each entry a reference on a feed, and returns those references with how many are new or changed. */
export async function recordEntries(tx: Tx, resourceId: number, listed: Entry[]) {
  const entries = new Map(listed.map((entry) => [storable(entry.path), entry]));
  async function lookUp() {
    const paths = [...entries.keys()];
    const known = new Map((await synced.knownAt(tx, resourceId, paths)).map((one) => [one.path, one]));
    const unknown = paths.filter((path) => !known.has(path));
    // Second, so that a file which is forgotten just now is in one list or the other.
    for (const { path, version } of unknown.length > 0 ? await forgottenAt(tx, resourceId, unknown) : []) {
      if (entries.get(path)?.version === version) entries.delete(path);
    }
    return known;
  }
  const differing = () => [...entries].filter(([path, { version }]) => references.get(path)?.version !== version);

  let references = await lookUp();
  if (differing().length > 0) {
    // Placement may be writing one of these files just now.
    await lock(tx, `store ${resourceId}`);
    references = await lookUp();
  }
  const found = differing().map(([path, entry]) => asFound({ ...entry, path }));
  const added = found.filter(({ path }) => !references.has(path));
  const changed = found.filter(({ path }) => references.has(path));
  const feedIds = changed.flatMap(({ path }) => references.get(path)?.feed_id ?? []);
  const fresh = [
    ...(added.length > 0 ? await synced.addFound(tx, resourceId, added) : []),
    ...(changed.length > 0 ? await synced.changeFound(tx, resourceId, changed, feedIds) : []),
  ];
  for (const reference of fresh) references.set(reference.path, reference);

  const contents = fresh.flatMap(({ id, path }) => {
    const content = entries.get(path)?.content;
    return content ? [{ reference_id: id, content }] : [];
  });
  if (contents.length > 0) await synced.keepContents(tx, contents);
  const returned = [...references.values()].filter(({ gone }) => gone).map(({ id }) => id);
  if (returned.length > 0) await synced.markReturned(tx, returned);
  return { references: [...references.values()], changed: fresh.length };
}

/** Queues a bulk analysis of each feed, in the lane of the first model that it will need. */
export async function queueInBulk(
  { queueSeconds }: Intake,
  tx: Tx,
  feeds: { id: number; mime: string }[],
  cause: Cause = "sync",
): Promise<number> {
  if (feeds.length === 0) return 0;
  const laneOf = await bulkLanes(tx);
  const queued = feeds.map(({ id, mime }) => ({ feed_id: id, lane: laneOf(mime) }));
  return queueAnalyses(tx, queued, cause, queueSeconds);
}
