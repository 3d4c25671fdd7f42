// Attached folders are watched, and synced once they have been quiet for a moment after a change.
import { lstat } from "node:fs/promises";
import { relative, sep } from "node:path";
import { type Event, subscribe } from "@parcel/watcher";
import { recordHealth, type Resource } from "../catalog/resources.ts";
import { openSyncOf } from "../catalog/runs.ts";
import { watchedFolders } from "../catalog/unfinished.ts";
import { isWithin } from "../resources/filesystem/folder.ts";
import { isClutter } from "../resources/clutter.ts";
import type { Intake } from "./services.ts";
import { syncResource } from "./syncing.ts";

const QUIET_MS = 1000;
/** A folder that is never quiet is synced this often. */
const LONGEST_WAIT_MS = 10_000;
const RETRY_MS = 60_000;

export function createWatcher(intake: Intake, dataDir: string) {
  const watches = new Map<string, Awaited<ReturnType<typeof watch>>>();

  async function watch(resource: Resource) {
    const root = resource.settings.root as string;
    const inTenant = intake.catalog.tenant(resource.tenant_id);
    let changed: { first: number; last: number } | undefined;
    let lapsesAt = Infinity;

    const noteChange = () => (changed = { first: changed?.first ?? Date.now(), last: Date.now() });

    function hear(error: Error | null, events: Event[] = []) {
      // An unmounted folder loses its watch, and an overflow loses events.
      if (error || events.some(({ path }) => path === root)) lapsesAt = Date.now() + RETRY_MS;
      const news = events.filter(({ path }) => !relative(root, path).split(sep).some(isClutter));
      if (error || news.length > 0) noteChange();
      for (const { path } of news.filter(({ type }) => type === "create")) void renewIfFolder(path);
    }

    /** On Linux, the folders that arrive inside a new one are watched only once the watch has begun again. */
    async function renewIfFolder(path: string) {
      const made = await lstat(path).catch(() => undefined);
      if (made?.isDirectory()) lapsesAt = Math.min(lapsesAt, Date.now() + LONGEST_WAIT_MS);
    }
    const ignore = isWithin(dataDir, root) ? [] : [dataDir];
    const subscription = await subscribe(root, hear, { ignore }).catch(async (error: unknown) => {
      lapsesAt = Date.now() + RETRY_MS;
      const problem = `It cannot be watched, and is synced only on its schedule: ${(error as Error).message}`;
      if (!resource.away) await inTenant((tx) => recordHealth(tx, resource.id, { away: false, problem }));
    });
    // Whatever happened before the watch began is news too.
    if (subscription) noteChange();

    return {
      hasLapsed: () => Date.now() > lapsesAt,
      stop: async () => subscription?.unsubscribe().catch(() => undefined),
      async syncIfChanged() {
        if (!changed || (Date.now() < changed.last + QUIET_MS && Date.now() < changed.first + LONGEST_WAIT_MS)) return;
        // A walk that is under way may already have passed the change.
        if (await inTenant((tx) => openSyncOf(tx, resource.id))) return;
        changed = undefined;
        await syncResource(intake, resource.tenant_id, resource.key);
      },
    };
  }

  return {
    /** Brings the watches into line with the resources, and starts the syncs that are due. */
    async look(): Promise<void> {
      const wanted = new Map(
        (await watchedFolders(intake.catalog)).map((one) => [`${one.id} ${String(one.settings.root)}`, one]),
      );
      for (const [name, watching] of watches) {
        if (wanted.has(name) && !watching.hasLapsed()) await watching.syncIfChanged();
        else if (watches.delete(name)) await watching.stop();
      }
      for (const [name, resource] of wanted) if (!watches.has(name)) watches.set(name, await watch(resource));
    },
    close: () => Promise.all([...watches.values()].map(({ stop }) => stop())),
  };
}
