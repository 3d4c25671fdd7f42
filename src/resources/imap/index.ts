import { z } from "zod";
import { leftOut } from "../source.ts";
import { address, resourceType, secret } from "../type.ts";
import { mailboxesOf } from "./mailboxes.ts";
import { messagesIn } from "./messages.ts";
import { sessionWith } from "./session.ts";

export const imap = resourceType({
  type: "imap",
  summary: "Mailboxes on an IMAP server. They are only read, and no message is marked as seen.",
  settings: z.strictObject({
    url: address("The server: imaps://mail.example.org, or imap://mail.example.org for STARTTLS.", /^imaps?$/),
    username: z.string().trim().min(1).describe("The user's name."),
    password: secret("The user's password, or an app password."),
    mailboxes: z
      .array(z.string().min(1))
      .min(1)
      .default(["INBOX"])
      .describe("The mailboxes to read. A * at the end stands for any rest of a name."),
    certificate: z.string().optional().describe("A certificate to trust, in PEM, if no public authority signed it."),
    allow_plaintext: z.boolean().default(false).describe("Whether imap:// may go without STARTTLS."),
  }),

  connect(settings, { network }) {
    const session = sessionWith(settings, network);
    return {
      check: async (signal) => leftOut((await mailboxesOf(session, settings.mailboxes, signal)).missing),
      source: messagesIn(session, settings.mailboxes),
      close: session.close,
    };
  },
});
