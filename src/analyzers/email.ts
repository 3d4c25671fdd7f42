import { createReadStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AddressObject, Attachment, ParsedMail } from "mailparser";
import type { Analyzer, Child, Input } from "./analyzer.ts";
import { extensionFor } from "./content-types.ts";
import { asText } from "./decoding.ts";
import { htmlToText } from "./html.ts";
import { MB, requireWithin } from "./limits.ts";

const QUICK = 2 * MB;

async function parse({ path, size }: Input): Promise<ParsedMail> {
  requireWithin("bytes in an email", size);
  const { simpleParser } = await import("mailparser");
  // With `ignoreEmbedded`, a forwarded message is an attachment, and so a child with attachments of its own.
  const options = { ignoreEmbedded: true, skipHtmlToText: true, skipTextToHtml: true, skipImageLinks: true };
  return simpleParser(createReadStream(path), options);
}

const people = (field?: AddressObject | AddressObject[]) =>
  [field ?? []]
    .flat()
    .map(({ text }) => text)
    .join(", ");

const nameOf = ({ filename, contentType }: Attachment, index: number) =>
  filename || `attachment-${index + 1}.${extensionFor(contentType)}`;

async function message(input: Input) {
  const mail = await parse(input);
  // The parser puts the present moment in place of a date that it cannot read.
  const written = mail.headerLines.find(({ key }) => key === "date")?.line.replace(/^date:\s*/i, "");
  return {
    subject: mail.subject,
    from: people(mail.from),
    to: people(mail.to),
    cc: people(mail.cc),
    date: written && Number.isFinite(Date.parse(written)) ? new Date(written).toISOString() : written,
    message_id: mail.messageId,
    attachments: mail.attachments.map((file, index) => ({ name: nameOf(file, index), size: file.size })),
  };
}

async function text(input: Input) {
  const mail = await parse(input);
  const headers = Object.entries({
    Subject: mail.subject,
    From: people(mail.from),
    To: people(mail.to),
    Cc: people(mail.cc),
  })
    .filter(([, value]) => value)
    .map(([name, value = ""]) => `${name}: ${value}`);
  const body = mail.text?.trim() || (await htmlToText(mail.html || ""));
  return asText(`${headers.join("\n")}\n\n${body}`);
}

async function children(input: Input): Promise<Child[]> {
  const { attachments } = await parse(input);
  requireWithin("attachments", attachments.length);
  const found = [];
  for (const [index, attachment] of attachments.entries()) {
    const file = join(input.scratch, String(index));
    await writeFile(file, attachment.content);
    found.push({ name: nameOf(attachment, index), declared: attachment.contentType, file });
  }
  return found;
}

export const email: Analyzer = {
  name: "Email",
  claims: (mime) => mime === "message/rfc822",
  steps: [
    { name: "children", quickBelow: QUICK, read: children },
    { name: "message", quickBelow: QUICK, read: message },
    { name: "text", quickBelow: QUICK, read: text },
  ],
};
