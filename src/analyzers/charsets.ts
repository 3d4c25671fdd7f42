import { isAscii, isUtf8 } from "node:buffer";
import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { decode } from "./decoding.ts";

/** Saved pages put scripts and comments first, so their declaration is often past the kilobyte that HTML allows. */
const DECLARED_WITHIN = 65_536;
const DECLARATION = /<(?:meta\s[^<>]{0,200}?charset|\?xml\s[^<>]{0,40}?encoding)\s*=[\s"']*([\w:.-]+)/i;

/** Text in the charset that its file declares. An editor that saves as UTF-8 leaves the old declaration in place. */
export function decodeDeclared(bytes: Uint8Array, label = ""): string {
  const charset = normalizeEncoding(label);
  // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
  const believed = charset && !/^utf-16|^replacement/.test(charset) && (isAscii(bytes) || !isUtf8(bytes));
  return believed ? legacyHookDecode(bytes, charset) : decode(bytes);
}

/** HTML or XML, which declare their charset in their own first lines. */
export const decodeMarkup = (bytes: Buffer): string =>
  decodeDeclared(bytes, DECLARATION.exec(bytes.toString("latin1", 0, DECLARED_WITHIN))?.[1]);
