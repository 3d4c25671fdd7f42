import { z } from "zod";
import type { Tx } from "../../catalog/database.ts";
import { agentStep, BY_PERSON } from "../../catalog/edges.ts";
import { getFeed } from "../../catalog/feeds.ts";
import { asKnownTags, reclaimNames, tagsOf } from "../../catalog/tags.ts";
import { fitTag } from "../../models/tags.ts";
import { connectFeed } from "../../search/connecting.ts";
import { changing, refuse, subject, tool } from "./tool.ts";

const id = z.coerce.number().int().positive();
const oneOrMore = <T extends z.ZodType>(item: T) => z.preprocess((given) => [given].flat(), z.array(item).max(20));

export const connect = tool({
  name: "connect",
  description: "File a feed under tags, or connect it to other feeds that it belongs with.",
  scopes: ["xixo:catalog:write"],
  effects: ["writes"],
  args: z.strictObject({
    feed_id: id.optional(),
    tags: oneOrMore(z.string()).optional(),
    feeds: oneOrMore(id).optional().describe("The other feeds' ids."),
    remove: z.boolean().optional().describe("Take these connections away."),
  }),
  run(caller, { feed_id, tags = [], feeds = [], remove = false }) {
    const { agent } = caller;
    const feedId = subject(caller, feed_id);
    if (tags.length + feeds.length === 0) refuse('This call needs "tags" or "feeds".');
    async function change(tx: Tx) {
      const { key } = await getFeed(tx, feedId);
      const fit = (tag: string) =>
        fitTag(tag, key) ?? refuse(`"${tag}" is no fit tag: name a topic, a kind of thing or a name.`);
      const names = agent && !remove ? await asKnownTags(tx, tags.map(fit)) : tags;
      if (!agent && !remove && names.length > 0) await reclaimNames(tx, names);
      await connectFeed(tx, feedId, {
        step: agent ? agentStep(agent.analysisId) : BY_PERSON,
        tags: names,
        feeds,
        remove,
      });
      const mayRead = caller.grant.scopes.includes("xixo:catalog:read");
      return { feed_id: feedId, tags: mayRead ? await tagsOf(tx, feedId) : undefined };
    }
    return changing(caller, feedId, change, feeds);
  },
});
