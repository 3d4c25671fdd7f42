// The package for this (mbox-reader) starts a message at every line that opens with "From ", and so cuts in two the
// messages of the programs that do not quote such lines.
import { createReadStream } from "node:fs";
import { requireWithin } from "../limits.ts";

/** A sender and a time, or as little as Thunderbird writes. */
const SEPARATOR = /^From (\S.{0,300} (\w{3} +\d+|\d+ \w{3} \d{4}) +\d\d?:\d\d\b.{0,40}|-? ?)\r?\n$/;
const UTF8_MARK = /^\xef\xbb\xbf/;

/** Each message of a mailbox, with one in memory at a time. */
export async function* messagesIn(path: string): AsyncGenerator<Buffer> {
  let message: string[] | undefined;
  let [count, size] = [0, 0];
  for await (const lines of linesOf(path)) {
    for (const line of lines) {
      if (SEPARATOR.test(message ? line : line.replace(UTF8_MARK, ""))) {
        if (message) yield joined(message);
        [message, size] = [[], 0];
        requireWithin("messages in a mailbox", ++count);
      } else if (message) {
        requireWithin("bytes in an email", (size += line.length));
        message.push(line.replace(/^>(?=>*From )/, ""));
      } else if (line.replace(UTF8_MARK, "").trim()) {
        throw new Error('The file is not a mailbox: it does not start with a "From " line.');
      }
    }
  }
  if (message) yield joined(message);
}

/** The blank line at the end belongs to the mailbox. */
const joined = (lines: string[]) =>
  Buffer.from((/^\r?\n$/.test(lines.at(-1) ?? "") ? lines.slice(0, -1) : lines).join(""), "latin1");

/** Lines with their ends, a byte to a character. */
async function* linesOf(path: string): AsyncGenerator<string[]> {
  let rest = "";
  for await (const chunk of createReadStream(path, "latin1") as AsyncIterable<string>) {
    const end = chunk.lastIndexOf("\n") + 1;
    if (end > 0) yield (rest + chunk.slice(0, end)).match(/[^\n]*\n/g) ?? [];
    rest = (end > 0 ? "" : rest) + chunk.slice(end);
    requireWithin("bytes in an email", rest.length);
  }
  if (rest) yield [rest];
}
