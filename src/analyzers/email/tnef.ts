// winmail.dat, as [MS-OXTNEF] describes it. The one package for it (node-tnef) gives attachments their 8.3 names,
// reads no code page and no RTF body, and copies the rest of the file once for every attribute.
import { charsetOf, decodeAs } from "./charsets.ts";
import { type Attachment, type Mail, nameBySubject } from "./mail.ts";
import { outlookBody } from "./outlook-body.ts";

const ATTRIBUTE = {
  attachmentStart: 0x9002,
  messageProperties: 0x9003,
  attachmentProperties: 0x9005,
  codePage: 0x9007,
};
const ID = {
  ...{ subject: 0x0037, sender: 0x0c1a, body: 0x1000, rtf: 0x1009, html: 0x1013, htmlCodePage: 0x3fde },
  ...{ label: 0x3001, data: 0x3701, shortName: 0x3704, name: 0x3707, type: 0x370e },
};
/** Attributes that are older spellings of properties. */
const OLDER: Partial<Record<number, number>> = {
  0x8004: ID.subject,
  0x800c: ID.body,
  0x800f: ID.data,
  0x8010: ID.shortName,
};
const TYPE = { object: 0x0d, text: 0x1e, unicode: 0x1f, binary: 0x102, many: 0x1000 };
const FIXED_SIZES: Partial<Record<number, number>> = { 5: 8, 6: 8, 7: 8, 0x14: 8, 0x40: 8, 0x48: 16 };
const GUID_BYTES = 16;
const FIRST_NAMED_ID = 0x8000;

type Properties = Map<number, { type: number; value: Buffer }>;

export async function readTnef(file: Buffer): Promise<Mail> {
  const { message, attached, charset } = parse(file);

  function text(properties: Properties, id: number, written = charset): string | undefined {
    const { type, value } = properties.get(id) ?? {};
    return value && decodeAs(value, type === TYPE.unicode ? "utf-16le" : written).replaceAll("\0", "");
  }

  function attachmentOf(properties: Properties): Attachment[] {
    const { type, value } = properties.get(ID.data) ?? {};
    if (!value?.length) return [];
    const label = text(properties, ID.label);
    // An object starts with the id of its interface. A forwarded message follows that as a winmail.dat of its own.
    const content = type === TYPE.object ? value.subarray(GUID_BYTES) : value;
    if (type === TYPE.object && content[0] === file[0]) {
      return [{ name: nameBySubject(label, "tnef"), declared: "application/vnd.ms-tnef", content }];
    }
    const name = text(properties, ID.name) || text(properties, ID.shortName) || label;
    return [{ name, declared: text(properties, ID.type), content }];
  }

  const html = text(message, ID.html, charsetOf(message.get(ID.htmlCodePage)?.value.readUInt32LE()));
  return {
    headers: { subject: text(message, ID.subject), from: text(message, ID.sender) },
    body: await outlookBody({ plain: text(message, ID.body), html, rtf: message.get(ID.rtf)?.value }),
    attachments: attached.flatMap(attachmentOf),
  };
}

function parse(file: Buffer) {
  const message: Properties = new Map();
  const attached: Properties[] = [];
  let charset = "";
  const { take, number, left } = cursorOn(file);
  take(6);
  // An attribute is at least 11 bytes, and gateways leave a line end after the last.
  while (left() >= 11) {
    const [level, id] = [take(1).readUInt8(), number() & 0xffff];
    const value = take(number());
    take(2);
    if (id === ATTRIBUTE.attachmentStart) attached.push(new Map());
    const owner = (level === 2 && attached.at(-1)) || message;
    const older = OLDER[id];
    if (older) owner.set(older, { type: TYPE.text, value });
    if (id === ATTRIBUTE.codePage) charset = charsetOf(cursorOn(value).number());
    if (id === ATTRIBUTE.messageProperties || id === ATTRIBUTE.attachmentProperties) readProperties(value, owner);
  }
  return { message, attached, charset };
}

function readProperties(list: Buffer, into: Properties): void {
  const { take, number } = cursorOn(list);
  function sized(): Buffer {
    const value = take(number());
    take(-value.length & 3);
    return value;
  }
  for (let remaining = number(); remaining > 0; remaining--) {
    const tag = number();
    const [id, type] = [tag >>> 16, tag & 0xffff & ~TYPE.many];
    if (id >= FIRST_NAMED_ID) {
      take(GUID_BYTES);
      if (number() === 0) number();
      else sized();
    }
    const varies = [TYPE.object, TYPE.text, TYPE.unicode, TYPE.binary].includes(type);
    for (let values = varies || tag & TYPE.many ? number() : 1; values > 0; values--) {
      into.set(id, { type, value: varies ? sized() : take(FIXED_SIZES[type] ?? 4) });
    }
  }
}

function cursorOn(bytes: Buffer) {
  let at = 0;
  function take(length: number): Buffer {
    if (at + length > bytes.length) throw new Error("The file is damaged or cut short: it is not a whole winmail.dat.");
    return bytes.subarray(at, (at += length));
  }
  return { take, number: () => take(4).readUInt32LE(), left: () => bytes.length - at };
}
