import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import type { ImapFlow } from "imapflow";
import { type Entry, leftOut, type Source, Unreachable } from "../source.ts";
import { examine, isIncluded, mailboxesOf } from "./mailboxes.ts";
import type { Session } from "./session.ts";

/** A message. Its UID means nothing once the mailbox has another UIDVALIDITY. */
interface Position {
  mailbox: string;
  validity: string;
  uid: number;
}

const PAGE = 500;
const CHUNK_BYTES = 1024 * 1024;
const BY_UID = { uid: true };

/** A message never changes, so its version only has to be there. */
const entryAt = ({ mailbox, validity, uid }: Position, title?: string): Entry => ({
  ...{ path: `${mailbox}/${validity}/${uid}.eml`, version: `${validity}:${uid}` },
  ...{ mime: "message/rfc822", title },
});

function positionOf(path: string): Position | undefined {
  const [, mailbox, validity, uid] = /^(.+)\/(\d+)\/([1-9]\d{0,9})\.eml$/.exec(path) ?? [];
  return mailbox && validity ? { mailbox, validity, uid: Number(uid) } : undefined;
}

const isOpen = async (client: ImapFlow, { mailbox, validity }: Omit<Position, "uid">) =>
  (await examine(client, mailbox)) === validity;

export function messagesIn(session: Session, patterns: string[]): Source {
  const uidsIn = (mailbox: string, signal: AbortSignal) =>
    session.use(async (client) => {
      const validity = await examine(client, mailbox);
      // The library reports a search that failed as false.
      const uids = validity && (await client.search({ deleted: false }, BY_UID));
      if (!validity || !uids) throw new Unreachable(`The mailbox ${mailbox} could not be listed.`);
      return { validity, uids: uids.sort((a, b) => a - b) };
    }, signal);

  const subjectsOf = (within: Omit<Position, "uid">, uids: number[], signal: AbortSignal) =>
    session.use(async (client) => {
      if (!(await isOpen(client, within))) throw new Unreachable(`The mailbox ${within.mailbox} was renumbered.`);
      const messages = await client.fetchAll(`${uids[0] ?? 0}:${uids.at(-1) ?? 0}`, { envelope: true }, BY_UID);
      return new Map(messages.map(({ uid, envelope }) => [uid, envelope?.subject]));
    }, signal);

  return {
    // Every walk asks for all the UIDs, which is one short answer and shows what was deleted. It fetches only the
    // envelopes of messages that came after the last walk. `since` and the cursor hold the last UID of each mailbox.
    async *walk({ cursor = [], since = [] }, signal) {
      const { included, missing } = await mailboxesOf(session, patterns, signal);
      let reached = cursor as Position[];
      for (const mailbox of included) {
        const { validity, uids } = await uidsIn(mailbox, signal);
        const lastIn = (positions: Position[]) =>
          positions.find((one) => one.mailbox === mailbox && one.validity === validity)?.uid ?? 0;
        const [known, done] = [lastIn(since as Position[]), lastIn(reached)];
        const waiting = uids.filter((uid) => uid > done);
        for (let start = 0; start < waiting.length; start += PAGE) {
          const page = waiting.slice(start, start + PAGE);
          const fresh = page.filter((uid) => uid > known);
          const subjects = fresh.length > 0 ? await subjectsOf({ mailbox, validity }, fresh, signal) : undefined;
          reached = [...reached.filter((one) => one.mailbox !== mailbox), { mailbox, validity, uid: page.at(-1) ?? 0 }];
          yield {
            entries: page.map((uid) => entryAt({ mailbox, validity, uid }, subjects?.get(uid))),
            cursor: reached,
          };
        }
      }
      if (missing.length > 0) yield { entries: [], cursor: reached, spared: missing.map((mailbox) => `${mailbox}/`) };
      return { complete: true, since: reached, problem: leftOut(missing) };
    },

    async find(path) {
      const position = positionOf(path);
      if (!position || !isIncluded(patterns, position.mailbox)) return undefined;
      return session.use(async (client) => {
        if (!(await isOpen(client, position))) return undefined;
        const message = await client.fetchOne(String(position.uid), { envelope: true, flags: true }, BY_UID);
        return message && !message.flags?.has("\\Deleted") ? entryAt(position, message.envelope?.subject) : undefined;
      });
    },

    read: (path, signal) =>
      new Promise<Readable>((resolve, reject) => {
        async function stream(client: ImapFlow) {
          const position = positionOf(path);
          const { content } =
            position && (await isOpen(client, position))
              ? await client.download(String(position.uid), undefined, { ...BY_UID, chunkSize: CHUNK_BYTES })
              : {};
          if (!content) throw new Unreachable("The message is no longer in its mailbox.");
          resolve(content);
          // The rest is fetched as it is read, so the turn lasts until then.
          const cutOff = () => content.destroy(new Unreachable("The connection closed in the middle of a message."));
          client.once("close", cutOff);
          await finished(content).finally(() => client.off("close", cutOff));
        }
        session.use(stream, signal).catch(reject);
      }),
  };
}
