// mailparser, which is built on this same splitter, reads every body that declares no charset as UTF-8.
import { buffer } from "node:stream/consumers";
import { Splitter, type SplitterChunk } from "@zone-eu/mailsplit";
import libmime from "libmime";
import { decode, looksPrintable } from "../decoding.ts";
import { htmlToText } from "../html.ts";
import { requireWithin } from "../limits.ts";
import { TNEF_SIGNATURE } from "../signatures.ts";
import { merged } from "./alternatives.ts";
import { decodeAs } from "./charsets.ts";
import { headersOf } from "./headers.ts";
import { type Attachment, type Mail, nameBySubject } from "./mail.ts";
import { readTnef } from "./tnef.ts";

type Node = Extract<SplitterChunk, { type: "node" }>;

interface Part {
  node: Node;
  chunks: Buffer[];
  children: Part[];
  depth: number;
}

const BODY_TYPE = /^(text|text\/(plain|html|enriched|rfc822-headers)|message\/(delivery-status|disposition-\w+))$/;
const SIGNATURE_TYPE = /^application\/(x-)?(pkcs7|pgp)-signature$/;

export async function readEml(file: Buffer): Promise<Mail> {
  const message = fromFirstHeader(file);
  const root = await split(message);
  const attachments: Attachment[] = [];
  const body = await textOf(root, attachments);
  const type = root.node.headers ? root.node.headers.getFirst("content-type") : "";
  return {
    headers: headersOf(message),
    body,
    attachments,
    encrypted: /^multipart\/encrypted|smime-type="?enveloped-data/i.test(type),
  };
}

/** An editor leaves a byte order mark or blank lines in front. A message with no headers is all body. */
function fromFirstHeader(file: Buffer): Buffer {
  if (!looksPrintable(file.subarray(0, 256))) throw new Error("The file is named as an email, but holds binary data.");
  const unmarked = /^(efbbbf|fffe|feff)/.test(file.toString("hex", 0, 3)) ? Buffer.from(decode(file)) : file;
  // Old Macs end a line with a carriage return alone.
  const message = unmarked.includes("\n") ? unmarked : Buffer.from(unmarked.map((byte) => (byte === 13 ? 10 : byte)));
  const before = /^\s*(?=[\w-]+ *:|From )/.exec(message.toString("latin1", 0, 1000))?.[0];
  return before === undefined ? Buffer.concat([Buffer.from("\n"), message]) : message.subarray(before.length);
}

async function split(message: Buffer): Promise<Part> {
  // With `ignoreEmbedded`, a forwarded message is an attachment, and so a child with attachments of its own.
  const splitter = new Splitter({ ignoreEmbedded: true, maxChildNodes: Infinity });
  const parts = new Map<Node | false, Part>();
  for await (const chunk of splitter.end(message) as AsyncIterable<SplitterChunk>) {
    if (chunk.type !== "node") {
      parts.get(chunk.node)?.chunks.push(chunk.value);
      continue;
    }
    const parent = parts.get(chunk.parentNode);
    const part = { node: chunk, chunks: [], children: [], depth: (parent?.depth ?? 0) + 1 };
    parent?.children.push(part);
    requireWithin("parts in an email", parts.set(chunk, part).size);
    requireWithin("levels of nesting", part.depth);
  }
  const [root] = parts.values();
  if (!root) throw new Error("The file is empty.");
  return root;
}

/** What a part adds to the body. Whatever else it holds is added to `attachments`. */
async function textOf({ node, chunks, children }: Part, attachments: Attachment[]): Promise<string> {
  if (children.length > 0) {
    const texts = [];
    for (const child of children) texts.push((await textOf(child, attachments)).trim());
    return node.multipart === "alternative" ? merged(texts) : texts.filter(Boolean).join("\n\n");
  }

  const type = typeOf(node);
  const content = await buffer(node.getDecoder().end(Buffer.concat(chunks)));
  if (SIGNATURE_TYPE.test(type)) return "";
  if (TNEF_SIGNATURE.equals(content.subarray(0, 4))) return unwrapped(content, attachments);

  const isBody = BODY_TYPE.test(type) && (!node.disposition || node.disposition === "inline");
  if (!isBody || node.filename) {
    const name = node.filename || (type === "message/rfc822" ? nameBySubject(headersOf(content).subject, "eml") : "");
    if (content.length > 0) attachments.push({ name, declared: type, content });
  }
  if (!isBody) return "";
  const text = decodeAs(content, node.charset || "");
  if (type === "text/html") return htmlToText(text);
  return node.flowed ? libmime.decodeFlowed(text, node.delSp) : text;
}

function typeOf({ contentType, multipart, parentNode, headers }: Node): string {
  // A multipart whose boundary never comes is shown as text by mail programs.
  if (multipart || !contentType) return "text/plain";
  const inDigest = parentNode && parentNode.multipart === "digest";
  return inDigest && headers && !headers.hasHeader("content-type") ? "message/rfc822" : contentType;
}

/** Outlook wraps a message's attachments, and its formatted body, in one attachment named winmail.dat. */
async function unwrapped(content: Buffer, attachments: Attachment[]): Promise<string> {
  const inner = await readTnef(content).catch(() => undefined);
  // One that cannot be read stays a child, whose own analysis says why.
  attachments.push(...(inner?.attachments ?? [{ name: "winmail.dat", content }]));
  return inner?.body ?? "";
}
