import { cancellationSignal } from "@temporalio/activity";
import { sql } from "kysely";
import { NOW, toJson, type Tx } from "../catalog/database.ts";
import { isClosed, whyGated } from "../catalog/gates.ts";
import { getResource, recordHealth, type Resource, updateResource } from "../catalog/resources.ts";
import { endRun, type Run, updateOpenRun } from "../catalog/runs.ts";
import { dueForAnalysis, knownAt, markGone, unreadIn, unseenBy } from "../catalog/synced.ts";
import type { RunRef } from "../intake/contract.ts";
import { passSlots } from "../intake/slots.ts";
import { queueInBulk, recordEntries } from "../intake/syncing.ts";
import { isClutter } from "../resources/clutter.ts";
import { type Page, Unreachable, type Walked } from "../resources/source.ts";
import { whileRunning } from "./runs.ts";
import { type Services, Stopped } from "./services.ts";

/** Walks a resource from its last saved page to its end. Its checkpoints are in Postgres, so its history stays short. */
export async function walk(services: Services, ref: RunRef): Promise<void> {
  const { run, resource } = await whileRunning(services, ref, async (tx, run) => ({
    run,
    resource: await getResource(tx, run.resource_id ?? 0),
  }));
  await pastGate(services, ref, resource, () => Promise.resolve());

  async function known(paths: string[]) {
    const references = await services.catalog.asTenant(ref.tenantId, (tx) => knownAt(tx, resource.id, paths));
    return new Map(references.map(({ path, version }) => [path, version]));
  }
  const from = { cursor: run.cursor ?? undefined, since: resource.since ?? undefined, known };
  try {
    const pages = services.resources.source(resource).walk(from, cancellationSignal());
    try {
      let next = await pages.next();
      for (; !next.done; next = await pages.next()) await savePage(services, ref, resource, next.value);
      const walked = next.value;
      const unseen = walked.complete ? await missing(services, run, resource) : [];
      await whileRunning(services, ref, async (tx, run) => {
        // A walk by changes does not list what an earlier one left unread.
        if (!walked.complete) await queueUnread(services, tx, resource, await unreadIn(tx, resource.id));
        await conclude(tx, run, resource, walked, unseen);
      });
    } finally {
      await pages.return({ complete: false });
    }
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    const health = { away: true, problem: error.message };
    await services.catalog.asTenant(ref.tenantId, (tx) => recordHealth(tx, resource.id, health));
    // The reason may name a folder or a mailbox, which Temporal is not told.
    throw new Unreachable(`The resource "${resource.key}" could not be walked. Its run says why.`);
  }
}

async function savePage(services: Services, ref: RunRef, resource: Resource, page: Page): Promise<void> {
  const { id } = resource;
  const { entries, cursor = null, spared = [] } = page;
  const queued = await pastGate(services, ref, resource, async (tx, run) => {
    const { references, changed } = await recordEntries(tx, id, entries);
    const unread = references.filter(({ analyzed }) => !analyzed).map(({ id }) => id);
    const due = await queueUnread(services, tx, resource, unread);

    const seen = references.map(({ id }) => id);
    void tx.send(sql`insert into run_pages (run_id, seen, spared) values (${run.id}, ${seen}, ${spared})`);
    await updateOpenRun(tx, run.id, {
      cursor: toJson(cursor),
      seen: run.seen + entries.length,
      changed: run.changed + changed,
    });
    return due;
  });
  if (queued > 0) await passSlots(services, ref.tenantId);
}

/** What a closed gate keeps back is still unread at the first sync after it opens. Returns how many were queued. */
async function queueUnread(services: Services, tx: Tx, { id }: Resource, referenceIds: number[]): Promise<number> {
  if (referenceIds.length === 0 || (await isClosed(tx, "analyze", { resourceId: id }))) return 0;
  const due = await dueForAnalysis(tx, referenceIds);
  await queueInBulk(services, tx, due);
  return due.length;
}

/** `whileRunning`, unless the gate is closed, which ends the run. */
async function pastGate<T>(services: Services, ref: RunRef, { id }: Resource, work: (tx: Tx, run: Run) => Promise<T>) {
  const passed = await whileRunning(services, ref, async (tx, run) => {
    if (!(await isClosed(tx, "sync", { resourceId: id }))) return { result: await work(tx, run) };
    await endRun(tx, run.id, "gated", whyGated("sync"));
    return undefined;
  });
  if (!passed) throw new Stopped();
  return passed.result;
}

/** A walk passes hidden files by, but an upload or a keep may have put one in the catalog, so those are looked for. */
async function missing({ catalog, resources }: Services, run: Run, resource: Resource): Promise<string[]> {
  const paths = [];
  for (const path of await catalog.asTenant(run.tenant_id, (tx) => unseenBy(tx, run))) {
    if (!path.split("/").some(isClutter) || !(await resources.source(resource).find(path))) paths.push(path);
  }
  return paths;
}

async function conclude(tx: Tx, run: Run, resource: Resource, { since = null, problem }: Walked, unseen: string[]) {
  // A folder that is not mounted looks just like an empty one.
  if (run.seen === 0 && (unseen.length > 0 || problem)) {
    throw new Unreachable(
      problem ?? `"${resource.key}" lists nothing, though it held files before. None is marked gone.`,
    );
  }
  await updateOpenRun(tx, run.id, { gone: run.gone + (await markGone(tx, resource.id, unseen)) });
  await updateResource(tx, resource.id, { since: toJson(since), synced_at: NOW });
  await recordHealth(tx, resource.id, { away: false, problem });
  await endRun(tx, run.id, "done");
}
