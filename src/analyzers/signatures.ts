// What a file's bytes say that it is. This runs in the worker, so it only ever looks at a bounded part of the file.
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { fileTypeFromFile } from "file-type";
import { decode, looksPrintable } from "./decoding.ts";

export const TNEF_SIGNATURE = Buffer.from([0x78, 0x9f, 0x3e, 0x22]);
/** Formats that start out as printable text, with a signature that ordinary text does not have by chance. */
const PRINTABLE_SIGNATURES = ["application/pdf", "application/rtf"];

/** The pixels of a white bitmap are printable too, but its header has NULs. */
export const isPlainText = (head: Uint8Array): boolean => looksPrintable(head) && !decode(head).includes("\0");

/** The binary format that a file's signature shows, if it shows one. */
export async function sniff(path: string, head: Buffer): Promise<string | undefined> {
  if (TNEF_SIGNATURE.equals(head.subarray(0, 4))) return "application/vnd.ms-tnef";
  const found = await fileTypeFromFile(path).catch(() => undefined);
  // The library gives Outlook's mail stores the type of its single messages.
  const type = found?.ext === "pst" ? "application/vnd.ms-outlook-pst" : found?.mime.split(";")[0];
  return type && (PRINTABLE_SIGNATURES.includes(type) || !isPlainText(head)) ? type : undefined;
}

const STREAMS: [RegExp, string][] = [
  [/^WordDocument\0/, "application/msword"],
  [/^(Workbook|Book)\0/, "application/vnd.ms-excel"],
  [/^PowerPoint Document\0/, "application/vnd.ms-powerpoint"],
  [/^__(substg1\.0_|properties_version1|nameid_version1)/, "application/vnd.ms-outlook"],
];
const DIRECTORY_BYTES = 4096;

/** The format inside a compound file, by the first telling name where its directory starts. */
export async function compoundType(path: string, head: Buffer): Promise<string | undefined> {
  if (head.length < 512) return undefined;
  const start = (head.readUInt32LE(48) + 1) * (head.readUInt16LE(30) === 12 ? 4096 : 512);
  const directory = await buffer(createReadStream(path, { start, end: start + DIRECTORY_BYTES - 1 }));
  for (let entry = 0; entry < directory.length; entry += 128) {
    const name = directory.toString("utf16le", entry, entry + 64);
    const found = STREAMS.find(([pattern]) => pattern.test(name));
    if (found) return found[1];
  }
  return undefined;
}

const OPENINGS: [RegExp, string][] = [
  [/^From \S+ .*\d:\d\d.*\r?\n[\w-]+:/, "application/mbox"],
  [/^BEGIN:VCALENDAR\s/i, "text/calendar"],
  [/^BEGIN:VCARD\s/i, "text/vcard"],
  [/^(<[?!][^>]*>\s*)*<svg[\s>]/, "image/svg+xml"],
  [/^(<[?!][^>]*>\s*)*<(!doctype html|html)[\s>]/i, "text/html"],
  [/^<\?xml\s/, "application/xml"],
  // Readers accept a PDF behind the stray lines that a web server printed before it.
  [/^([^]{0,1024}\n)?%PDF-\d\.\d *[\r\n]/, "application/pdf"],
];

/** The format that a text opens as, if it opens as one. */
export function textType(head: Uint8Array): string | undefined {
  const text = decode(head).trimStart();
  return isEmail(text) ? "message/rfc822" : OPENINGS.find(([pattern]) => pattern.test(text))?.[1];
}

/** A memo can open with From, To and Subject too, so this asks for an address or a line that only servers write. */
function isEmail(text: string): boolean {
  const [headers = ""] = /^(?:[\w-]+:.*\r?\n(?:[ \t].*\r?\n)*){2,}/.exec(text) ?? [];
  return /^(Received: (from|by) |Message-ID: *<|MIME-Version: 1|Return-Path: *<|From:.*\S@\S)/im.test(headers);
}
