import { sql } from "kysely";
import { z } from "zod";
import type { KeptTable } from "../../analyzers/tables/kept.ts";
import { storable, type Tx } from "../../catalog/database.ts";
import { connectedTo } from "../../catalog/edges.ts";
import { viewFeed } from "../../catalog/feed-views.ts";
import { getFeed, hasBytes } from "../../catalog/feeds.ts";
import { resourceNamed } from "../../catalog/resources.ts";
import { feedResult, feedResults } from "../../catalog/steps.ts";
import { textBetween } from "../../catalog/text.ts";
import { addNote } from "../../intake/adding.ts";
import { analyzeFeed } from "../../intake/opening.ts";
import { candidatesFor, placeStaged } from "../../intake/placement.ts";
import { retitleFeed } from "../../search/reindexing.ts";
import { passagesMatching } from "../../search/search.ts";
import { type Action, toolOfActions } from "./actions.ts";
import { computeArgs, computeFor } from "./compute.ts";
import { type Caller, changing, needed, reading, refuse, requireWritable, subject } from "./tool.ts";

const TEXT_AT_ONCE = 5000;
const SHOWN = 20;
const text = z.string().overwrite(storable).trim().min(1);

const args = z.strictObject({
  do: z.enum(["read", "compute", "place", "rename", "analyze", "note"]),
  feed_id: z.coerce.number().int().positive().optional(),
  offset: z.coerce.number().int().min(0).optional().describe("read: where in the text to start."),
  find: z.string().optional().describe("read: give only the passages with these words."),
  ...computeArgs.partial().shape,
  resource: text.optional().describe("place: the store's key."),
  reason: text.optional().describe("place: why, in one sentence."),
  title: text.max(200).optional().describe("rename, note"),
  body: z.string().optional().describe("note"),
});

type Args = z.infer<typeof args>;

/** What `compute` can be asked about. The kept rows, which may be megabytes, stay in Postgres. */
async function sheetsOf(tx: Tx, feedId: number) {
  const kept = feedResults(tx, feedId).select("result").where("feed_steps.name", "=", "tables");
  const { rows } = await sql<{ sheet: string; columns: KeptTable["columns"]; rows: number }>`
    select sheet.name as sheet, columns, row_count as rows
    from ${kept} as kept, json_to_recordset(result) as sheet (name text, columns json, row_count bigint)`.execute(tx);
  return rows;
}

const ifAny = <T>(list: T[]) => (list.length > 0 ? list : undefined);

const read = (caller: Caller, { feed_id, offset = 0, find }: Args) =>
  reading(caller, async (tx) => {
    const { id, title, path, mime, summary, tags, parent_id, ...feed } = await viewFeed(tx, subject(caller, feed_id));
    const connected = connectedTo(tx, [id])
      .select(sql`coalesce(title, key)`.as("title"))
      .orderBy("id")
      .limit(SHOWN);
    const about = {
      ...{ feed_id: id, title, path, mime, summary, tags, parent_id, children: feed.children.slice(0, SHOWN) },
      ...(offset === 0 && { connected: ifAny(await connected.execute()), tables: ifAny(await sheetsOf(tx, id)) }),
    };
    if (find) return { ...about, passages: await passagesMatching(tx, id, find, 3) };
    const more = await textBetween((work) => work(tx), id, offset, offset + TEXT_AT_ONCE + 1);
    const next_offset = more.length > TEXT_AT_ONCE ? offset + TEXT_AT_ONCE : undefined;
    const details = feed.details
      .slice(0, offset > 0 ? 0 : SHOWN)
      .map(({ label, value }) => `${label}: ${value.slice(0, 100)}`);
    return { ...about, next_offset, text: more.slice(0, TEXT_AT_ONCE), details };
  });

async function place(caller: Caller, given: Args) {
  const [id, resource, reason] = [
    subject(caller, given.feed_id),
    needed(given.resource, "resource"),
    needed(given.reason, "reason"),
  ];
  const { tenantId } = caller.grant;
  const analysisId = await changing(caller, id, async (tx) => {
    const feed = await getFeed(tx, id);
    if (!feed.staged || !hasBytes(feed)) refuse(`Feed ${id} is not waiting to be stored.`);
    const { key } = await resourceNamed(tx, resource);
    if (!(await candidatesFor(tx, feed)).some((store) => store.key === key))
      refuse(`"${key}" does not accept this file.`);
    const { open_analysis_id, analysis_id } = await viewFeed(tx, id);
    return needed(open_analysis_id ?? analysis_id ?? undefined, "an analysis");
  });
  await placeStaged(caller.intake, { tenantId, analysisId }, { by: "agent", resource, reason });
  return caller.intake.catalog.asTenant(tenantId, (tx) => feedResult(tx, id, "placement"));
}

const READS: Pick<Action<Args>, "scopes" | "side"> = { scopes: ["xixo:catalog:read"], side: "catalog" };
const WRITES: Pick<Action<Args>, "scopes" | "writes"> = { scopes: ["xixo:catalog:write"], writes: true };

const ACTIONS: Record<Args["do"], Action<Args>> = {
  read: { ...READS, does: "read its summary and text", takes: ["feed_id", "offset", "find"], run: read },
  compute: {
    ...READS,
    does: "compute over all rows of its table",
    takes: ["feed_id", "op", "column", "sheet", "where", "decimal", "dates"],
    run: (caller, given) => computeFor(caller, subject(caller, given.feed_id), given),
  },
  place: { ...WRITES, does: "place a new file in a store", takes: ["feed_id", "resource", "reason"], run: place },
  rename: {
    ...WRITES,
    does: "rename it",
    takes: ["feed_id", "title"],
    async run(caller, { feed_id, title }) {
      const id = subject(caller, feed_id);
      await changing(caller, id, (tx) => retitleFeed(tx, id, needed(title, "title")));
      return { feed_id: id, title };
    },
  },
  analyze: {
    ...WRITES,
    does: "analyze it again",
    takes: ["feed_id"],
    async run(caller, { feed_id }) {
      const id = subject(caller, feed_id);
      requireWritable(caller, id);
      return { analysis_id: await analyzeFeed(caller.intake, caller.grant.tenantId, id, []) };
    },
  },
  note: {
    ...WRITES,
    does: "write a new note",
    takes: ["title", "body"],
    async run({ intake, grant, agent }, { title, body }) {
      const note = { title, body: needed(body, "body"), byAgent: Boolean(agent) };
      const added = await addNote(intake, grant.tenantId, note);
      if (!("duplicate" in added)) agent?.notes.push(added.feed_id);
      return { feed_id: added.feed_id };
    },
  },
};

export const feed = toolOfActions("feed", "Work on one feed", args, ACTIONS);
