import pMap from "p-map";
import type { Tx } from "../catalog/database.ts";
import { getFeed, lockFeed } from "../catalog/feeds.ts";
import { deleteFeed } from "../catalog/forgotten.ts";
import { Refusal } from "../catalog/refusal.ts";
import { deleteTag } from "../catalog/tag-changes.ts";
import type { Intake } from "./services.ts";
import { passSlots } from "./slots.ts";

const CANCELS_AT_ONCE = 8;

function refuse(message: string): never {
  throw new Refusal("invalid", "cannot_forget", message);
}

/** Deletes what xixo made for a feed, and never its original. The sweep removes its previews' and children's files. */
export async function forgetFeed(intake: Intake, tenantId: number, feedId: number): Promise<void> {
  const { staged, analyses } = await intake.catalog.asTenant(tenantId, (tx) => forget(tx, feedId));
  await Promise.all([
    pMap(analyses, (id) => intake.workflows.cancel(id), { concurrency: CANCELS_AT_ONCE }),
    staged && intake.staging.remove(staged),
    passSlots(intake, tenantId),
  ]);
}

async function forget(tx: Tx, feedId: number): Promise<{ staged: string | null; analyses: number[] }> {
  const { type, key, parent_id } = await getFeed(tx, feedId);
  if (parent_id) refuse(`Feed ${feedId} is a part of feed ${parent_id}, whose bytes hold it. Forget that feed.`);
  if (type === "xixo:mime") refuse("A content type cannot be forgotten. Forget the feeds that have it.");
  if (type === "xixo:tag") {
    await deleteTag(tx, key);
    return { staged: null, analyses: [] };
  }
  const { staged } = await lockFeed(tx, feedId);
  return { staged, analyses: await deleteFeed(tx, feedId) };
}
