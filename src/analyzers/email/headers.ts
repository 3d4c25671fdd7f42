import { Headers as HeaderBlock } from "@zone-eu/mailsplit";
import libmime from "libmime";
import { decode } from "../decoding.ts";
import { dateOf, type Headers } from "./mail.ts";

/** The headers at the start of an internet message. */
export function headersOf(message: Buffer): Headers {
  const ends = ["\n\n", "\n\r\n"].map((blank) => message.indexOf(blank)).filter((at) => at >= 0);
  const block = /^\r?\n/.test(message.toString("latin1", 0, 2)) ? 0 : Math.min(message.length, ...ends);
  const lines = new HeaderBlock(message.subarray(0, block)).getList();

  function values(name: string): string[] {
    return lines
      .filter(({ key }) => key === name)
      .map(({ line }) => libmime.decodeHeader(decode(Buffer.from(line, "latin1"))).value)
      .map((value) => libmime.decodeWords(value).replace(/\s+/g, " ").trim())
      .filter(Boolean);
  }
  const people = (name: string) => values(name).join(", ") || undefined;

  return {
    subject: values("subject")[0],
    from: people("from"),
    to: people("to"),
    cc: people("cc"),
    bcc: people("bcc"),
    date: dateOf(values("date")[0]),
    message_id: values("message-id")[0],
  };
}
