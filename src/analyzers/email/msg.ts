import msgreader, { type FieldsData } from "@kenjiuno/msgreader";
import { charsetOf, decodeAs } from "./charsets.ts";
import { headersOf } from "./headers.ts";
import { type Attachment, dateOf, type Headers, type Mail, nameBySubject } from "./mail.ts";
import { outlookBody } from "./outlook-body.ts";

const MsgReader = msgreader.default;

/** A message that states only the code page it was sent in is stored in the Windows code page for that script. */
const STORED_AS: [number, number[]][] = [
  [932, [932, 50220, 50221, 50222, 51932]],
  [936, [936, 52936, 54936]],
  [949, [949, 50225, 51949]],
  [950, [950]],
  [874, [874]],
  [1250, [1250, 28592]],
  [1251, [1251, 20866, 21866, 28595]],
  [1253, [1253, 28597]],
  [1254, [1254, 28599]],
  [1255, [1255, 28598, 38598]],
  [1256, [1256, 28596]],
  [1257, [1257, 28594, 28603]],
  [1258, [1258]],
];

export async function readMsg(file: Buffer): Promise<Mail> {
  const { fields, attachments } = open(file);
  const html = fields.html ? decodeAs(fields.html, charsetOf(fields.internetCodepage)) : fields.bodyHtml;
  const body = await outlookBody({ plain: fields.body, html, rtf: fields.compressedRtf });
  const itemDetails = Object.entries({
    Starts: dateOf(fields.apptStartWhole),
    Ends: dateOf(fields.apptEndWhole),
    Location: fields.apptLocation,
    Company: fields.companyName,
    Email: fields.email1EmailAddress,
    Phone: [fields.businessTelephoneNumber, fields.mobileTelephoneNumber, fields.homeTelephoneNumber]
      .filter(Boolean)
      .join(", "),
    Address: fields.postalAddress,
  }).flatMap(([label, value]) => (value ? `${label}: ${value}` : []));
  // Outlook saves appointments and contacts in this format too.
  return { headers: headersIn(fields), body: [itemDetails.join("\n"), body].join("\n\n").trim(), attachments };
}

function open(file: Buffer) {
  function parse(codePage: number) {
    const reader = new MsgReader(new DataView(file.buffer, file.byteOffset, file.length));
    reader.parserConfig = { ansiEncoding: charsetOf(codePage) };
    const fields = reader.getFileData();
    if (fields.error || !(fields.messageClass ?? fields.subject ?? fields.body)) throw new Error(fields.error);
    return { reader, fields };
  }
  try {
    // The code page of a message's strings is one of the fields that have to be parsed.
    const first = parse(1252);
    const { messageCodepage, internetCodepage = 0 } = first.fields;
    const codePage = messageCodepage || STORED_AS.find(([, sent]) => sent.includes(internetCodepage))?.[0];
    const { reader, fields } = codePage && codePage !== 1252 ? parse(codePage) : first;
    return { fields, attachments: (fields.attachments ?? []).flatMap((one) => attachmentOf(reader, one)) };
  } catch (error) {
    throw new Error("The file is damaged or cut short: it is not a whole Outlook message.", { cause: error });
  }
}

function attachmentOf(reader: InstanceType<typeof MsgReader>, fields: FieldsData): Attachment[] {
  // An attachment can be a link to a file that is kept somewhere else.
  if (!fields.innerMsgContent && fields.dataId === undefined) return [];
  const { content } = reader.getAttachment(fields);
  if (!fields.innerMsgContent) {
    return [{ name: fields.fileName || fields.fileNameShort || fields.name, declared: fields.attachMimeTag, content }];
  }
  const name = nameBySubject(fields.name || fields.innerMsgContentFields?.subject, "msg");
  return [{ name, declared: "application/vnd.ms-outlook", content }];
}

function headersIn(fields: FieldsData): Headers {
  const sent = headersOf(Buffer.from(fields.headers ?? ""));
  const people = (kind: FieldsData["recipType"]) =>
    (fields.recipients ?? [])
      .filter(({ recipType = "to" }) => recipType === kind)
      .map(({ name, smtpAddress, email }) => person(name, smtpAddress, email))
      .join(", ");
  const { senderName, senderSmtpAddress, sentRepresentingSmtpAddress, senderEmail } = fields;
  const sender = person(senderName, senderSmtpAddress, senderEmail, sentRepresentingSmtpAddress);
  return {
    subject: fields.subject || sent.subject,
    from: (sender.includes("@") ? sender : sent.from) ?? (sender || undefined),
    to: people("to") || sent.to,
    cc: people("cc") || sent.cc,
    bcc: people("bcc") || sent.bcc,
    date: dateOf(fields.clientSubmitTime ?? fields.messageDeliveryTime) ?? sent.date,
    message_id: fields.messageId || sent.message_id,
  };
}

/** Inside Exchange, an address is a directory path that means nothing to a reader. */
function person(name = "", ...addresses: (string | undefined)[]): string {
  const address = addresses.find((one) => one?.includes("@") && !one.startsWith("/"));
  return address && name && name !== address ? `${name} <${address}>` : (address ?? name);
}
