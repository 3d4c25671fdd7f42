import type { Tx } from "../catalog/database.ts";
import type { Feed } from "../catalog/feeds.ts";
import { originalOf, type Reference } from "../catalog/references.ts";
import { Unreachable } from "../resources/source.ts";
import type { Place } from "./originals.ts";
import type { Intake } from "./services.ts";

/**
 * Calls `work` with a local file. If the bytes went away or changed meanwhile it throws `Unreachable`, whatever `work`
 * did: such a file is not an unreadable one, and what was read from it must not be saved.
 */
type WithBytes = <T>(work: (file: string) => Promise<T>) => Promise<T>;

export async function bytesOfFeed(intake: Intake, tx: Tx, feed: Feed): Promise<WithBytes> {
  if (feed.staged) return stagedBytes(intake, feed.staged);
  const original = await originalOf(tx, feed.id);
  if (!original) throw new Unreachable("The feed has no original.");
  return bytesAt(intake, tx, original);
}

export const bytesAt = async (intake: Intake, tx: Tx, reference: Reference): Promise<WithBytes> =>
  bytesIn(intake, await intake.originals.placeOf(tx, reference), reference.version);

export function bytesIn({ originals }: Intake, place: Place, version: string): WithBytes {
  async function verify() {
    if ((await place.source.find(place.path, version))?.version === version) return;
    throw new Unreachable(`The file in "${place.key}" changed while it was being read.`);
  }
  return (work) => originals.use(place, version, work).finally(verify);
}

/** Staged bytes never change, so their name serves as their version. */
function stagedBytes({ originals, staging }: Intake, staged: string): WithBytes {
  const place = staging.placeOf(staged);
  async function verify() {
    if (!(await place.source.find(staged))) throw new Unreachable("The staged file cannot be reached.");
  }
  return (work) => originals.use(place, staged, work).finally(verify);
}
