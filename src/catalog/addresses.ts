// Saved prompts.
import { type Insertable, sql, type Updateable } from "kysely";
import type { Catalog, Tx } from "./database.ts";
import { resultField } from "./feed-views.ts";
import { notFound } from "./refusal.ts";
import type { Schedule, Tables } from "./tables.ts";

const addresses = (tx: Tx) =>
  tx
    .selectFrom("addresses")
    .innerJoin("feeds", "feeds.id", "feed_id")
    .select(["feeds.id as feed_id", "key", "prompt", "turns", "schedule", "paused"])
    .select(resultField("answer", "said").as("answer"));

export const listAddresses = (tx: Tx) => addresses(tx).orderBy("key").execute();

export const findAddress = (tx: Tx, feedId: number) => addresses(tx).where("feeds.id", "=", feedId).executeTakeFirst();

export const getAddress = async (tx: Tx, feedId: number) =>
  (await findAddress(tx, feedId)) ?? notFound(`address ${feedId}`);

export const addressNamed = (tx: Tx, key: string) => addresses(tx).where("key", "=", key).executeTakeFirst();

export async function addAddress(tx: Tx, address: Insertable<Tables["addresses"]>): Promise<void> {
  await tx.insertInto("addresses").values(address).execute();
}

export async function updateAddress(tx: Tx, feedId: number, changes: Updateable<Tables["addresses"]>): Promise<void> {
  await tx
    .updateTable("addresses")
    .set({ ...changes, feed_id: feedId })
    .where("feed_id", "=", feedId)
    .execute();
}

type Wanted = (Schedule & { paused: boolean }) | null;

const WANTED = sql<Wanted>`case when feed_id is not null then schedule || jsonb_build_object('paused', paused) end`;

/** Across all tenants, the addresses whose schedule in Temporal is not what it should be. */
export const addressesToSchedule = ({ asOwner }: Catalog) =>
  asOwner
    .selectFrom("addresses")
    .select(["id", "tenant_id", "feed_id", WANTED.as("wanted")])
    .where(sql<boolean>`feed_id is null or scheduled is distinct from ${WANTED}`)
    .execute();

export type AddressToSchedule = Awaited<ReturnType<typeof addressesToSchedule>>[number];

export async function recordScheduled({ asOwner }: Catalog, { id, feed_id, wanted }: AddressToSchedule): Promise<void> {
  const recording = asOwner.updateTable("addresses").set({ scheduled: wanted && JSON.stringify(wanted) });
  await (feed_id === null
    ? asOwner.deleteFrom("addresses").where("id", "=", id).execute()
    : recording.where("id", "=", id).execute());
}
