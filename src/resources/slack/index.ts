import { z } from "zod";
import { Unreachable } from "../source.ts";
import { address, resourceType, secret } from "../type.ts";
import { entriesOf, recordsFrom } from "../web-api/records.ts";
import { WALK_PATIENCE } from "../web-api/retries.ts";
import { absentIf, explainingSlack, openWorkspace, PAGE, unreadableChannel } from "./api.ts";
import { asListed, messageIn, startsThread } from "./threads.ts";

interface Cursor {
  /** The chosen channels that are still to be walked. */
  left: string[];
  /** The oldest message so far in the first of them. Slack's own cursors expire. */
  latest?: string;
  unreadable: string[];
  /** The workspace's plan hides older messages, which are not deleted. */
  hidden: boolean;
}

const cannotRead = (channels: string[]) =>
  channels.length > 0 ? `The app cannot read ${channels.join(", ")}. Check the name, and invite the app.` : undefined;

export const slack = resourceType({
  type: "slack",
  summary: "The messages of chosen Slack channels, each with its thread.",
  settings: z.strictObject({
    token: secret("A bot or user token with the scopes channels:read, channels:history and users:read."),
    channels: z.array(z.string().trim().min(1)).min(1).max(200).describe("Each channel's name or id."),
    days: z.int().min(1).optional().describe("Leaves out threads that started longer ago than this."),
    base_url: address("The API's address.").default("https://slack.com/api/"),
  }),

  connect(settings, { network }) {
    const { channels, days } = settings;

    return recordsFrom({
      explain: explainingSlack(settings.base_url),

      async check(signal) {
        const { client, channelsFor } = await openWorkspace(settings, network, { signal });
        const readable = new Set();
        for (const [given, { id }] of await channelsFor(channels)) {
          if (await client.conversations.history({ channel: id, limit: 1 }).catch(unreadableChannel))
            readable.add(given);
        }
        const problem = cannotRead(channels.filter((given) => !readable.has(given)));
        if (readable.size === 0) throw new Unreachable(problem);
        return problem;
      },

      // A reply shows only on the message that it answers, however old, so every walk lists them all.
      async *walk(from, signal) {
        const workspace = await openWorkspace(settings, network, { signal, patience: WALK_PATIENCE });
        const oldest = days ? String(Math.max(Math.floor(Date.now() / 1000) - days * 86_400, 0)) : undefined;
        let cursor = (from.cursor as Cursor | undefined) ?? { left: channels, unreadable: [], hidden: false };
        const found = await workspace.channelsFor(cursor.left);

        while (cursor.left[0]) {
          const { left, latest, unreadable, hidden } = cursor;
          const [given = "", ...rest] = left;
          const channel = found.get(given);
          const query = channel && { channel: channel.id, latest, oldest, limit: PAGE };
          const page = query && (await workspace.client.conversations.history(query).catch(unreadableChannel));
          if (!page) {
            cursor = { left: rest, unreadable: [...unreadable, given], hidden };
            continue;
          }
          const { messages = [], has_more, is_limited = false } = page as typeof page & { is_limited?: boolean };
          const last = has_more ? messages.at(-1)?.ts : undefined;
          cursor = { left: last ? left : rest, latest: last, unreadable, hidden: hidden || is_limited };
          const listed = messages.filter(startsThread).map((first) => asListed(workspace, channel, first));
          yield { entries: await entriesOf(listed, from.known), cursor };
        }
        const problem = cannotRead(cursor.unreadable);
        return { complete: !problem && !cursor.hidden && !days, problem };
      },

      async locate(given, signal) {
        const wanted = messageIn(given);
        if (!wanted) return undefined;
        const workspace = await openWorkspace(settings, network, { signal });
        const channel = [...(await workspace.channelsFor(channels)).values()].find(({ id }) => id === wanted.channel);
        if (!channel) return undefined;

        async function messageAt(ts: string) {
          const replies = workspace.client.conversations.replies({ channel: wanted?.channel ?? "", ts, limit: 1 });
          return (await replies.catch(absentIf("thread_not_found")))?.messages?.[0];
        }
        const message = await messageAt(wanted.ts);
        const first = message?.thread_ts && !startsThread(message) ? await messageAt(message.thread_ts) : message;
        return first && asListed(workspace, channel, first);
      },
    });
  },
});
