// The questions and answers of asked notes.
import { type Selectable, sql, type SqlBool, type Updateable } from "kysely";
import type { Tx } from "./database.ts";
import type { Feed } from "./feeds.ts";
import { paged, type Paging } from "./paging.ts";
import { notFound } from "./refusal.ts";
import type { Status, Tables } from "./tables.ts";

export type Exchange = Selectable<Tables["exchanges"]>;

/** An asked note is the only note that has no content type. */
export const isAsked = ({ type, mime }: Feed) => type === "xixo:note" && mime === null;
export const IS_ASKED = sql<SqlBool>`(feeds.type = 'xixo:note' and feeds.mime is null)`;

export const exchangesOf = (tx: Tx, feedId: number) =>
  tx.selectFrom("exchanges").selectAll().where("feed_id", "=", feedId).orderBy("id").execute();

export async function addExchange(tx: Tx, exchange: Pick<Exchange, "feed_id" | "analysis_id" | "question">) {
  await tx.insertInto("exchanges").values(exchange).execute();
}

export async function updateExchange(tx: Tx, id: number, changes: Updateable<Tables["exchanges"]>): Promise<void> {
  await tx.updateTable("exchanges").set(changes).where("id", "=", id).execute();
}

/** Those of `ids` that are still there, in the same order. */
export async function titledFeeds(tx: Tx, ids: number[]) {
  const { rows } = await sql<{ feed_id: number; title: string }>`
    select id as feed_id, coalesce(title, key) as title
    from unnest(${ids}::bigint[]) with ordinality as given (id, number) join feeds using (id) order by number`.execute(
    tx,
  );
  return rows;
}

const notes = (tx: Tx) =>
  tx
    .selectFrom("feeds")
    .select(({ fn }) => ["id as feed_id", fn.coalesce("title", "key").as("title"), "created_at as asked_at"])
    .where(IS_ASKED);

export async function viewConversation(tx: Tx, feedId: number) {
  const note = (await notes(tx).where("id", "=", feedId).executeTakeFirst()) ?? notFound(`asked note ${feedId}`);
  const exchanges = await tx
    .selectFrom("exchanges")
    .leftJoin("analyses", "analyses.id", "analysis_id")
    .select(["analysis_id", "question", "answer", "source", "drew_on", "unverified", "asked_at"])
    .select(sql<Status>`coalesce(status, 'done')`.as("status"))
    .select(sql<string | null>`coalesce(exchanges.error, analyses.error)`.as("error"))
    .where("exchanges.feed_id", "=", feedId)
    .orderBy("exchanges.id")
    .execute();
  const cited = await titledFeeds(tx, [...new Set(exchanges.flatMap(({ drew_on }) => drew_on))]);
  const titled = (ids: number[]) => ids.flatMap((id) => cited.find(({ feed_id }) => feed_id === id) ?? []);
  return { ...note, exchanges: exchanges.map((exchange) => ({ ...exchange, drew_on: titled(exchange.drew_on) })) };
}

export async function listConversations(tx: Tx, paging: Paging) {
  const { ids, ...page } = await paged(tx, "feeds", IS_ASKED, paging);
  const asks = await notes(tx)
    .where(sql<boolean>`id = any(${ids})`)
    .orderBy("id", "desc")
    .execute();
  return { asks, ...page };
}
