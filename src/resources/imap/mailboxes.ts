import type { ImapFlow } from "imapflow";
import type { Session } from "./session.ts";

/** The inbox is the one mailbox whose name ignores case. */
const matches = (pattern: string, mailbox: string) =>
  pattern.endsWith("*") ? mailbox.startsWith(pattern.slice(0, -1)) : pattern.replace(/^inbox$/i, "INBOX") === mailbox;

export const isIncluded = (patterns: string[], mailbox: string) => patterns.some((one) => matches(one, mailbox));

async function selectable(client: ImapFlow): Promise<string[]> {
  const listed = await client.list();
  return listed.filter(({ flags }) => !flags.has("\\Noselect") && !flags.has("\\NonExistent")).map(({ path }) => path);
}

/** The mailboxes that are included, in order, and those that were asked for by name and are not there. */
export async function mailboxesOf(session: Session, patterns: string[], signal: AbortSignal) {
  const all = await session.use(selectable, signal);
  return {
    included: all.filter((mailbox) => isIncluded(patterns, mailbox)).sort(),
    missing: patterns.filter((pattern) => !pattern.endsWith("*") && !all.some((one) => matches(pattern, one))),
  };
}

/** Opens a mailbox read-only, and returns its UIDVALIDITY. Returns nothing if the server has no such mailbox. */
export async function examine(client: ImapFlow, mailbox: string): Promise<string | undefined> {
  try {
    return String((await client.mailboxOpen(mailbox, { readOnly: true })).uidValidity);
  } catch (error) {
    if (client.usable && !(await selectable(client)).includes(mailbox)) return undefined;
    throw error;
  }
}
