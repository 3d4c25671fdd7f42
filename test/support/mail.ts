// Messages, made for the tests.
import { burn } from "@kenjiuno/msgreader/lib/Burner.js";
import { TypeEnum } from "@kenjiuno/msgreader/lib/Reader.js";
import MailComposer from "nodemailer/lib/mail-composer";

const ENVELOPE = { from: "Ines <ines@example.org>", to: "tom@example.org", date: new Date("2024-03-05T09:30:00Z") };

export const composed = (fields): Promise<Buffer> => new MailComposer({ ...ENVELOPE, ...fields }).compile().build();

/** Lines with one byte for each character. */
export const raw = (...lines) => Buffer.from(lines.join("\r\n"), "latin1");

/** The content of each child, by name. */
export const filesOf = ({ children }) => Object.fromEntries(children.map(({ name, bytes }) => [name, String(bytes)]));

const numbers = (...values) => Buffer.from(Uint32Array.from(values).buffer);

/** Outlook's wrapper for RTF, in the form that stores it as it is. */
export const storedRtf = (rtf) =>
  Buffer.concat([numbers(rtf.length + 12, rtf.length), Buffer.from("MELA"), numbers(0), Buffer.from(rtf, "latin1")]);

/**
 * An Outlook message. Keys are property tags, or "to" and "attachments" for lists of more properties. A string is
 * stored as Unicode, a number as a number, bytes as they are, and an object as an embedded message.
 */
export function msgOf(message) {
  const entries = [{ name: "Root Entry", type: TypeEnum.ROOT, length: 0, children: [] }];
  function add(parent, name, bytes?) {
    const content = bytes
      ? { type: TypeEnum.DOCUMENT, length: bytes.length, binaryProvider: () => Uint8Array.from(bytes) }
      : { type: TypeEnum.DIRECTORY, length: 0 };
    entries[parent].children.push(entries.length);
    return entries.push({ name, children: [], ...content }) - 1;
  }
  function fill(folder, fields, headerBytes) {
    const { to = [], attachments = [], ...properties } = fields;
    const fixed = [Buffer.alloc(headerBytes)];
    for (const [tag, value] of Object.entries(properties)) {
      if (typeof value === "number") fixed.push(numbers(parseInt(tag, 16), 6, value, 0));
      else if (typeof value === "string") add(folder, `__substg1.0_${tag}`, Buffer.from(value, "utf16le"));
      else if (Buffer.isBuffer(value)) add(folder, `__substg1.0_${tag}`, value);
      else fill(add(folder, `__substg1.0_${tag}`), value, 24);
    }
    add(folder, "__properties_version1.0", Buffer.concat(fixed));
    for (const [at, one] of to.entries()) fill(add(folder, `__recip_version1.0_#0000000${at}`), one, 8);
    for (const [at, one] of attachments.entries()) fill(add(folder, `__attach_version1.0_#0000000${at}`), one, 8);
  }
  fill(0, { "001A001F": "IPM.Note", ...message }, 32);
  const names = add(0, "__nameid_version1.0");
  for (const tag of ["00020102", "00030102", "00040102"]) add(names, `__substg1.0_${tag}`, Buffer.alloc(0));
  return Buffer.from(burn(entries));
}

/** A winmail.dat in code page 1251, with an RTF body and attachments of `{ shortName, name?, content }`. */
export function tnefOf(rtf, attachments) {
  const attribute = (level, id, value) =>
    Buffer.concat([Buffer.of(level), numbers(id, value.length), value, Buffer.alloc(2)]);
  const property = (tag, value) =>
    Buffer.concat([numbers(1, tag, 1, value.length), value, Buffer.alloc(-value.length & 3)]);
  return Buffer.concat([
    Buffer.from("789f3e220100", "hex"),
    attribute(1, 0x69007, numbers(1251, 0)),
    attribute(1, 0x69003, property(0x10090102, storedRtf(rtf))),
    ...attachments.flatMap(({ shortName, name, content }) => [
      attribute(2, 0x69002, Buffer.alloc(14)),
      attribute(2, 0x18010, Buffer.from(`${shortName}\0`, "latin1")),
      attribute(2, 0x6800f, Buffer.from(content)),
      ...(name ? [attribute(2, 0x69005, property(0x3707001f, Buffer.from(`${name}\0`, "utf16le")))] : []),
    ]),
  ]);
}
