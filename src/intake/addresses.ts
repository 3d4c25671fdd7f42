import { z } from "zod";
import { addAddress, addressNamed, findAddress, getAddress, updateAddress } from "../catalog/addresses.ts";
import { isOpen, newestAnalysisOf } from "../catalog/analyses.ts";
import { lock, storable, toJson, type Tx } from "../catalog/database.ts";
import { createFeed, lockFeed, updateFeed } from "../catalog/feeds.ts";
import { Refusal } from "../catalog/refusal.ts";
import type { AddressRef } from "./contract.ts";
import { openAnalysis } from "./opening.ts";
import { schedule } from "./schedules.ts";
import type { Intake } from "./services.ts";

export const addressFields = z.strictObject({
  key: z
    .string()
    .overwrite((key) => key.trim().normalize("NFC").toLowerCase().replace(/^\/?/, "/"))
    .regex(/^(\/[\p{L}\p{M}\p{N}_-]+)+$/u, "give a name such as /bills, of letters, digits, - and _")
    .max(100),
  prompt: z.string().overwrite(storable).trim().min(1).max(8000),
  turns: z.int().min(1).max(50).describe("How many times a run may ask the model. 6 by default."),
  schedule: schedule.nullable(),
  paused: z.boolean(),
});

type Fields = z.infer<typeof addressFields>;

export const USUAL_TURNS = 6;

async function claimKey(tx: Tx, key: string, feedId?: number): Promise<void> {
  await lock(tx, `address ${key}`);
  const holder = await addressNamed(tx, key);
  if (holder && holder.feed_id !== feedId) throw new Refusal("invalid", "key_taken", `The address ${key} exists.`);
}

export async function createAddress(tx: Tx, given: Pick<Fields, "key" | "prompt"> & Partial<Fields>) {
  const { key, prompt, turns = USUAL_TURNS, schedule, paused = false } = given;
  await claimKey(tx, key);
  const { id } = await createFeed(tx, { type: "xixo:address", key });
  await addAddress(tx, { feed_id: id, prompt, turns, paused, schedule: schedule && toJson(schedule) });
  return id;
}

export async function changeAddress(tx: Tx, feedId: number, { key, schedule, ...changes }: Partial<Fields>) {
  await getAddress(tx, feedId);
  await lockFeed(tx, feedId);
  if (key) await claimKey(tx, key, feedId).then(() => updateFeed(tx, feedId, { key }));
  await updateAddress(tx, feedId, { ...changes, schedule: schedule && toJson(schedule) });
  return feedId;
}

/** What an address's schedule does when it comes due. A run that is still open serves. */
export async function runScheduled(intake: Intake, { tenantId, feedId }: AddressRef): Promise<void> {
  const opened = await intake.catalog.asTenant(tenantId, async (tx) => {
    const address = await findAddress(tx, feedId);
    // Temporal hears of a change a few seconds after it is made.
    if (!address?.schedule || address.paused) return undefined;
    await lockFeed(tx, feedId);
    const newest = await newestAnalysisOf(tx, feedId);
    if (newest && isOpen(newest) && newest.cause !== "edge") return undefined;
    return openAnalysis(intake, tx, feedId, { cause: "schedule" });
  });
  await opened?.launch();
}
