import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileTypeFromBuffer } from "file-type";
import type { Analyzer, Child, Input } from "../analyzer.ts";
import { contentTypeOf, extensionFor, UNKNOWN_TYPE } from "../content-types.ts";
import { asText } from "../decoding.ts";
import { MB, requireWithin } from "../limits.ts";
import { metadata } from "../metadata.ts";
import { type Attachment, type Mail, nameBySubject } from "./mail.ts";
import { messagesIn } from "./mbox.ts";

const QUICK = 2 * MB;

const FORMATS: Partial<Record<string, (file: Buffer) => Promise<Mail>>> = {
  "message/rfc822": async (file) => (await import("./eml.ts")).readEml(file),
  "application/vnd.ms-outlook": async (file) => (await import("./msg.ts")).readMsg(file),
  "application/vnd.ms-tnef": async (file) => (await import("./tnef.ts")).readTnef(file),
};

const isMailbox = (mime: string) => mime === "application/mbox";
const isMessage = (mime: string) => mime in FORMATS;

async function parse({ path, size, mime }: Input): Promise<Mail> {
  const read = FORMATS[mime];
  if (!read) throw new Error(`The type ${mime} is not that of a message.`);
  if (size === 0) throw new Error("The file is empty.");
  requireWithin("bytes in an email", size);
  return read(await readFile(path));
}

async function nameOf({ name, declared = "", content }: Attachment, index: number): Promise<string> {
  if (name) return name;
  const known = contentTypeOf("", declared);
  const found = known === UNKNOWN_TYPE ? await fileTypeFromBuffer(content).catch(() => undefined) : undefined;
  return `attachment-${index + 1}.${found?.ext ?? extensionFor(known)}`;
}

async function message(input: Input) {
  const { headers, attachments } = await parse(input);
  const listed = attachments.map(async (file, index) => ({
    name: await nameOf(file, index),
    size: file.content.length,
  }));
  return { ...headers, attachments: await Promise.all(listed) };
}

async function text(input: Input) {
  const { headers, body } = await parse(input);
  const { subject: Subject, from: From, to: To, cc: Cc, bcc: Bcc, date } = headers;
  const lines = Object.entries({ Subject, From, To, Cc, Bcc, Date: date }).flatMap(([name, value]) =>
    value ? `${name}: ${value}` : [],
  );
  return asText(`${lines.join("\n")}\n\n${body}`);
}

async function* attachmentsOf(input: Input): AsyncGenerator<Attachment> {
  const { attachments, encrypted } = await parse(input);
  if (encrypted) throw new Error("The email is encrypted, so only its headers can be read.");
  requireWithin("attachments", attachments.length);
  yield* attachments;
}

async function* messagesOf({ path }: Input): AsyncGenerator<Attachment> {
  const { headersOf } = await import("./headers.ts");
  let number = 0;
  for await (const content of messagesIn(path)) {
    number++;
    const name = nameBySubject(headersOf(content).subject, "eml") ?? `message-${number}.eml`;
    yield { name, declared: "message/rfc822", content };
  }
}

async function children(input: Input): Promise<Child[]> {
  const found: Child[] = [];
  for await (const child of isMailbox(input.mime) ? messagesOf(input) : attachmentsOf(input)) {
    const file = join(input.scratch, String(found.length));
    await writeFile(file, child.content);
    found.push({ name: await nameOf(child, found.length), declared: child.declared, file });
  }
  return found;
}

async function mailbox({ path }: Input) {
  const { headersOf } = await import("./headers.ts");
  const dates = [];
  for await (const content of messagesIn(path)) dates.push(headersOf(content).date ?? "");
  const known = dates.filter((date) => /^\d{4}-.*Z$/.test(date)).sort();
  return { messages: dates.length, earliest: known[0], latest: known.at(-1) };
}

export const email: Analyzer = {
  name: "Email",
  claims: (mime) => isMessage(mime) || isMailbox(mime),
  steps: [
    { name: "children", quickBelow: QUICK, read: children },
    { ...metadata, only: isMessage },
    { name: "message", quickBelow: QUICK, only: isMessage, read: message },
    { name: "text", quickBelow: QUICK, only: isMessage, read: text },
    { name: "mailbox", quickBelow: QUICK, only: isMailbox, read: mailbox },
  ],
};
