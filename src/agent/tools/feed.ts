import { z } from "zod";
import { storable } from "../../catalog/database.ts";
import { viewFeed } from "../../catalog/feed-views.ts";
import { getFeed, hasBytes, updateFeed } from "../../catalog/feeds.ts";
import { resourceNamed } from "../../catalog/resources.ts";
import { feedResult } from "../../catalog/steps.ts";
import { textBetween } from "../../catalog/text.ts";
import { requireScopes } from "../../catalog/tokens.ts";
import { addNote } from "../../intake/adding.ts";
import { analyzeFeed } from "../../intake/opening.ts";
import { candidatesFor, placeStaged } from "../../intake/placement.ts";
import { indexFeed } from "../../search/indexing.ts";
import { passagesMatching } from "../../search/search.ts";
import { type Caller, changing, needed, reading, refuse, requireWritable, subject, tool } from "./tool.ts";

const TEXT_AT_ONCE = 5000;
const DETAILS_SHOWN = 20;
const text = z.string().overwrite(storable).trim().min(1);

const args = z.strictObject({
  do: z.enum(["read", "place", "rename", "note", "analyze"]),
  feed_id: z.coerce.number().int().positive().optional(),
  offset: z.coerce.number().int().min(0).optional().describe("read: where in the text to start."),
  find: z.string().optional().describe("read: give only the passages with these words."),
  resource: text.optional().describe("place: the store's key."),
  reason: text.optional().describe("place: why, in one sentence."),
  title: text.max(200).optional().describe("rename, note"),
  body: z.string().optional().describe("note"),
});

type Args = z.infer<typeof args>;

const ACTIONS: Record<Args["do"], (caller: Caller, args: Args) => Promise<unknown>> = {
  read: (caller, { feed_id, offset = 0, find }) =>
    reading(caller, async (tx) => {
      const { id, title, path, mime, summary, tags, parent_id, children, details } = await viewFeed(
        tx,
        subject(caller, feed_id),
      );
      const about = {
        feed_id: id,
        title,
        path,
        mime,
        summary,
        tags,
        parent_id,
        children: children.slice(0, DETAILS_SHOWN),
      };
      if (find) return { ...about, passages: await passagesMatching(tx, id, find, 3) };
      const more = await textBetween((work) => work(tx), id, offset, offset + TEXT_AT_ONCE + 1);
      const next_offset = more.length > TEXT_AT_ONCE ? offset + TEXT_AT_ONCE : undefined;
      const rows = details
        .slice(0, offset > 0 ? 0 : DETAILS_SHOWN)
        .map(({ label, value }) => `${label}: ${value.slice(0, 100)}`);
      return { ...about, next_offset, text: more.slice(0, TEXT_AT_ONCE), details: rows };
    }),

  async place(caller, given) {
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
  },

  rename(caller, { feed_id, title }) {
    const id = subject(caller, feed_id);
    return changing(caller, id, async (tx) => {
      await updateFeed(tx, id, { title: needed(title, "title") });
      await indexFeed(tx, id);
      return { feed_id: id, title };
    });
  },

  async note({ intake, grant, agent }, { title, body }) {
    requireScopes(grant, ["xixo:catalog:write"]);
    const added = await addNote(intake, grant.tenantId, { title, body: needed(body, "body"), byAgent: Boolean(agent) });
    if (!("duplicate" in added)) agent?.notes.push(added.feed_id);
    return { feed_id: added.feed_id };
  },

  async analyze(caller, { feed_id }) {
    const id = subject(caller, feed_id);
    requireWritable(caller, id);
    return { analysis_id: await analyzeFeed(caller.intake, caller.grant.tenantId, id, []) };
  },
};

export const feed = tool({
  name: "feed",
  description:
    "Work on one feed: read its summary and text, place a new file in a store, rename it, analyze it again, or write a new note.",
  scopes: ["xixo:catalog:read", "xixo:catalog:write"],
  args,
  run: (caller, given) => ACTIONS[given.do](caller, given),
});
