// Word opens RTF, HTML and plain text under any name, so many programs export those and call them .doc.
import { decodeMarkup } from "../charsets.ts";
import { decode, looksPrintable, tidy } from "../decoding.ts";
import { readEml } from "../email/eml.ts";
import { htmlToText } from "../html.ts";
import { requireWithin } from "../limits.ts";
import { rtfBlocks } from "../rtf.ts";
import { officeDialect } from "./office-dialect.ts";
import { readProse } from "./prose.ts";
import type { Block } from "./stories.ts";

const WORD_XML = /<(w:wordDocument|pkg:package)[\s>]/;
const WEB_ARCHIVE = /^content-type:\s*multipart\/related/im;
const HTML = /^\s*<|<(html|body)[\s>]/i;

/** The text of a document in one of the formats that are text themselves, or nothing if it is in none. */
export async function readUnzipped(bytes: Buffer): Promise<Block[] | undefined> {
  const head = decode(bytes.subarray(0, 4096));
  if (/^\s*\{\\rtf/.test(head)) return rtfBlocks(bytes);
  if (!looksPrintable(bytes)) return undefined;
  requireWithin("bytes of text", bytes.length);
  if (WORD_XML.test(head)) return readProse(bytes, officeDialect());
  if (WEB_ARCHIVE.test(head)) return [{ story: "Body", text: (await readEml(bytes)).body }];
  return [{ story: "Body", text: HTML.test(head) ? await htmlToText(decodeMarkup(bytes)) : tidy(decode(bytes)) }];
}
