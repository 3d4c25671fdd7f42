import { createDecodeStream, decode as decodeFrom } from "libmime/lib/charset";
import { decode } from "../decoding.ts";

/** What a sender's program writes by default, whatever the text is in. */
const UNDECLARED = /^((us-?)?ascii|7bit|iso-?8859-1|latin-?1|(windows-|cp)1252|)$/i;

/** The Windows code pages that go by another name than their number. */
const NAMES: Partial<Record<number, string>> = {
  1200: "utf-16le",
  20127: "ascii",
  28591: "windows-1252",
  50220: "iso-2022-jp",
  50221: "iso-2022-jp",
  50222: "iso-2022-jp",
  51932: "euc-jp",
  51949: "euc-kr",
  54936: "gb18030",
  65001: "utf-8",
};

export const charsetOf = (codePage?: number): string => (codePage ? (NAMES[codePage] ?? `cp${codePage}`) : "");

/** Text in the charset that a message declares. With none, it is read as any text file is. */
export const decodeAs = (bytes: Uint8Array, charset: string): string =>
  !UNDECLARED.test(charset) && createDecodeStream(charset).supported
    ? decodeFrom(Buffer.from(bytes), charset)
    : decode(bytes);
