// A message with its replies as one record.
import type { ConversationsRepliesResponse } from "@slack/web-api";
import { joined } from "../../analyzers/records.ts";
import { gathered, type Listed } from "../web-api/records.ts";
import { absentIf, type Channel, type Message, PAGE, type Workspace } from "./api.ts";

const TITLE_CHARACTERS = 100;
const MARKUP = /<([^<>|]+)(?:\|([^<>]*))?>/g;
const ESCAPES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

const dateOf = ({ ts }: Message) => new Date(Math.floor(Number(ts)) * 1000).toISOString().replace(".000", "");

/** Leaves out who came and went, and replies that were also sent to the channel. */
export const startsThread = ({ ts, thread_ts = ts, subtype = "" }: Message) =>
  thread_ts === ts && !/^(channel|group)_(join|leave)$/.test(subtype);

async function authorOf({ nameOf }: Workspace, { user, username, bot_profile }: Message): Promise<string> {
  return username ?? bot_profile?.name ?? (user ? await nameOf(user) : "Slack");
}

/** Apps often put what they say in blocks or attachments, and leave the text empty. */
function markupOf({ text, blocks = [], attachments = [], files = [] }: Message): string {
  const inBlocks = blocks.flatMap((block) => [block.text, ...(block.fields ?? [])].map((part) => part?.text));
  const attached = attachments.map(({ pretext, title, text, fields = [], fallback }) => {
    const labelled = fields.map(({ title, value }) => joined(": ", [title, value]));
    return joined("\n", [pretext, title, text, ...labelled]) || fallback;
  });
  return joined("\n", [
    ...new Set([text, ...inBlocks, ...attached]),
    ...files.map(({ name }) => name && `File: ${name}`),
  ]);
}

async function wordsOf({ nameOf }: Workspace, message: Message): Promise<string> {
  const markup = markupOf(message);
  const names = new Map<string, string>();
  for (const [, id = ""] of markup.matchAll(/<@(\w+)[|>]/g)) names.set(`@${id}`, await nameOf(id));
  return markup
    .replace(MARKUP, (_, target: string, label?: string) => {
      if (target.startsWith("@")) return `@${names.get(target) ?? target.slice(1)}`;
      if (target.startsWith("#")) return label ? `#${label}` : target;
      if (target.startsWith("!")) return label ?? `@${target.slice(1)}`;
      return label && !target.endsWith(label) ? `${label} (${target})` : (label ?? target);
    })
    .replace(/&(amp|lt|gt);/g, (escape) => ESCAPES[escape] ?? escape);
}

async function* thread(workspace: Workspace, channel: string, first: Message): AsyncGenerator<string> {
  yield await wordsOf(workspace, first);
  if (!first.reply_count) return;
  for await (const page of workspace.client.paginate("conversations.replies", { channel, ts: first.ts, limit: PAGE })) {
    // Every page of replies starts with the message that they answer.
    const replies = (page as ConversationsRepliesResponse).messages?.filter(({ ts }) => ts !== first.ts) ?? [];
    for (const reply of replies as Message[]) {
      yield `${await authorOf(workspace, reply)}, ${dateOf(reply)}:\n${await wordsOf(workspace, reply)}`;
    }
  }
}

export function asListed(workspace: Workspace, { id, name }: Channel, first: Message): Listed {
  const { ts = "", reply_count = 0, latest_reply } = first;
  return {
    path: `${id}/${ts}`,
    stamp: [markupOf(first), reply_count, latest_reply],
    async load() {
      const text = await gathered(thread(workspace, id, first), "\n\n").catch(absentIf("thread_not_found"));
      if (text === undefined) return undefined;
      return {
        title: text.split("\n", 1)[0]?.slice(0, TITLE_CHARACTERS).toWellFormed() || `A message in #${name}`,
        url: `${workspace.url}archives/${id}/p${ts.replace(".", "")}`,
        ...{ author: await authorOf(workspace, first), date: dateOf(first), text },
        fields: { channel: `#${name}`, ...(reply_count > 0 && { replies: reply_count }) },
      };
    },
  };
}

/** Reads a record's path, or the link to a message or a reply. */
export function messageIn(given: string): { channel: string; ts: string } | undefined {
  const [, channel, seconds, fraction] = /(?:^|\/archives\/)(\w+)\/p?(\d+)\.?(\d{6})(?:$|[/?#])/.exec(given) ?? [];
  const ts = URL.parse(given)?.searchParams.get("thread_ts") ?? `${seconds ?? ""}.${fraction ?? ""}`;
  return channel ? { channel, ts } : undefined;
}
