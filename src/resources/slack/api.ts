import type { ConversationsHistoryResponse, ConversationsListResponse } from "@slack/web-api";
import type { Network } from "../../net/network.ts";
import { Unreachable } from "../source.ts";
import { type Explain, explaining } from "../web-api/failures.ts";
import { type Patience, retrying } from "../web-api/retries.ts";

export type Workspace = Awaited<ReturnType<typeof openWorkspace>>;
export type Message = NonNullable<ConversationsHistoryResponse["messages"]>[number];

export interface Channel {
  id: string;
  name: string;
}

export const PAGE = 200;
const CHANNEL_ID = /^[CG][A-Z0-9]{8,}$/;

/** Slack refuses with status 200 and a code. Its client puts a reply that is not JSON in the code's place. */
function refusalIn(error: unknown) {
  const { error: code = "", needed = "" } = (error as { data?: { error?: string; needed?: string } }).data ?? {};
  return /^[a-z_]{1,50}$/.test(code) ? { code, needed: /^[a-z:,.]+$/.test(needed) && needed } : undefined;
}

/** For `catch`: these codes say that the thing is not there. */
export const absentIf =
  (...codes: string[]) =>
  (error: unknown): undefined => {
    if (!codes.includes(refusalIn(error)?.code ?? "")) throw error;
  };

export const unreadableChannel = absentIf("channel_not_found", "not_in_channel");

export const explainingSlack =
  (url: string): Explain =>
  (error) => {
    const { code, needed } = refusalIn(error) ?? {};
    if (!code) return explaining(url, "what Slack's API sends")(error);
    return new Unreachable(`Slack refused the request (${code}).${needed ? ` The token needs ${needed}.` : ""}`);
  };

export async function openWorkspace(settings: { token: string; base_url: string }, network: Network, wait: Patience) {
  const { LogLevel, WebClient } = await import("@slack/web-api");
  const client = new WebClient(settings.token, {
    ...{ slackApiUrl: settings.base_url, logLevel: LogLevel.ERROR },
    ...{ fetch: retrying(network, wait), retryConfig: { retries: 0 } },
  });
  const { url = "" } = await client.auth.test();
  const people = new Map<string, string>();

  async function nameOf(id: string): Promise<string> {
    if (!people.has(id)) {
      const found = await client.users.info({ user: id }).catch(absentIf("user_not_found", "user_not_visible"));
      people.set(id, found?.user?.real_name || found?.user?.profile?.real_name || found?.user?.name || id);
    }
    return people.get(id) ?? id;
  }

  /** Asks for private channels only when it has to, since they take a scope of their own. */
  async function* listChannels() {
    for (const types of ["public_channel", "private_channel"]) {
      try {
        for await (const page of client.paginate("conversations.list", { types, limit: 1000 })) {
          yield* (page as ConversationsListResponse).channels ?? [];
        }
      } catch (error) {
        if (types === "public_channel") throw error;
        absentIf("missing_scope")(error);
      }
    }
  }

  /** The channel that each id or name stands for, where the token can see one. */
  async function channelsFor(chosen: string[]): Promise<Map<string, Channel>> {
    const found = new Map<string, Channel>();
    for (const id of chosen.filter((given) => CHANNEL_ID.test(given))) {
      const info = await client.conversations.info({ channel: id }).catch(unreadableChannel);
      if (info) found.set(id, { id, name: info.channel?.name ?? id });
    }
    const names = chosen.filter((given) => !CHANNEL_ID.test(given));
    for await (const { id = "", name = "" } of names.length > 0 ? listChannels() : []) {
      const matching = names.filter((given) => given.replace(/^#/, "").toLowerCase() === name);
      for (const given of matching) found.set(given, { id, name });
      if (names.every((given) => found.has(given))) break;
    }
    return found;
  }

  return { client, url, nameOf, channelsFor };
}
