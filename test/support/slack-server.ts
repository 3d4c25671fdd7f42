// A stand-in for Slack's Web API. The app is in #general and the private #pilots, and has not been invited to #board.
import { startStandIn } from "./stand-in.ts";

const TOKEN = "xoxb-harbour-0123456789";
const PEOPLE = { U1: "Inès Moreau", U2: "Omar Haddad" };
const CHANNELS = [
  { id: "C0000BOARD", name: "board", type: "public_channel" },
  { id: "C00GENERAL", name: "general", type: "public_channel" },
  { id: "C000PILOTS", name: "pilots", type: "private_channel" },
];

function paged(name, all, { cursor, limit = 100 }, most) {
  const start = cursor ? Number(atob(cursor)) : 0;
  const end = start + Math.min(limit, most);
  const has_more = end < all.length;
  return {
    [name]: all.slice(start, end),
    has_more,
    response_metadata: { next_cursor: has_more ? btoa(`${end}`) : "" },
  };
}

export async function startSlack() {
  const messages = new Map();
  let serial = 0;

  const inChannel = (channel) => [...messages.values()].filter((one) => one.channel === channel && !one.deleted);
  const repliesTo = ({ channel, ts }) => inChannel(channel).filter(({ thread_ts }) => thread_ts === ts);
  function shown(message) {
    const replies = repliesTo(message);
    const thread = { thread_ts: message.ts, reply_count: replies.length, latest_reply: replies.at(-1)?.ts };
    return { ...message, ...(replies.length > 0 && thread) };
  }

  const methods = {
    "auth.test": () => ({ url: "https://harbour.slack.example/" }),
    "users.info": ({ user }) => (PEOPLE[user] ? { user: { real_name: PEOPLE[user] } } : { error: "user_not_found" }),
    "conversations.list"(asked) {
      const wanted = CHANNELS.filter(({ type }) => asked.types.includes(type));
      return paged("channels", wanted, asked, 1);
    },
    "conversations.info": ({ channel }) => ({ channel: CHANNELS.find(({ id }) => id === channel) }),
    "conversations.history"({ channel, latest = "Infinity", oldest = "0", ...asked }) {
      if (channel === "C0000BOARD") return { error: "not_in_channel" };
      const listed = inChannel(channel)
        .filter(({ thread_ts, subtype }) => !thread_ts || subtype === "thread_broadcast")
        .filter(({ ts }) => Number(ts) < Number(latest) && Number(ts) > Number(oldest));
      return { ...paged("messages", listed.reverse().map(shown), asked, slack.pageSize), is_limited: slack.isLimited };
    },
    "conversations.replies"({ channel, ts, ...asked }) {
      const first = inChannel(channel).find((one) => one.ts === ts);
      if (!first) return { error: "thread_not_found" };
      const page = paged("messages", repliesTo(first), asked, slack.pageSize);
      return { ...page, messages: [shown(first), ...page.messages] };
    },
  };

  function call(method, asked, authorization) {
    if (authorization !== `Bearer ${TOKEN}`) return { error: "invalid_auth" };
    if (asked.channel && !CHANNELS.some(({ id }) => id === asked.channel)) return { error: "channel_not_found" };
    if (method === "users.info" && !slack.readsUsers) return { error: "missing_scope", needed: "users:read" };
    return methods[method](asked);
  }

  const server = await startStandIn(({ path, headers, body }) => {
    const said = call(path.replace("/api/", ""), Object.fromEntries(new URLSearchParams(body)), headers.authorization);
    return { body: { ok: !said.error, ...said } };
  });

  /** Posts a message, or edits the one of that name. */
  function post(name, fields) {
    const ts = `${server.now / 1000}.${String(++serial).padStart(6, "0")}`;
    messages.set(name, { type: "message", channel: "C00GENERAL", user: "U1", ts, ...messages.get(name), ...fields });
    return messages.get(name).ts;
  }

  const slack = Object.assign(server, {
    settings: { base_url: `${server.url}/api`, token: TOKEN, channels: ["#general"] },
    // Apps that are distributed outside Slack's marketplace get no more than this, whatever they ask for.
    ...{ pageSize: 15, isLimited: false, readsUsers: true },
    post,
    put: (texts) => Object.entries(texts).forEach(([name, text]) => post(name, { text, deleted: false })),
    remove: (name) => post(name, { deleted: true }),
  });
  return slack;
}
