// A page that the agent reads once. It is no feed, so it has no steps.
import { readFile } from "node:fs/promises";
import type { Input } from "./analyzer.ts";
import { decodeDeclared, decodeMarkup } from "./charsets.ts";
import { typeToReadAs } from "./content-types.ts";
import { looksPrintable, tidy } from "./decoding.ts";
import { htmlToText } from "./html.ts";
import { isHtml } from "./text.ts";

const MAX_TITLE = 500;
const MAX_TEXT = 200_000;

/** `charset` is the one that the server declared, which comes before the page's own. */
export async function readWebPage(input: Input, charset?: string): Promise<{ title: string; text: string }> {
  const [bytes, mime] = await Promise.all([readFile(input.path), typeToReadAs(input.path, input.mime)]);
  if (mime === "application/pdf" || !looksPrintable(bytes)) {
    throw new Error(`The URL gives ${mime}, not a page of text. Fetch it instead.`);
  }
  const decoded = charset ? decodeDeclared(bytes, charset) : decodeMarkup(bytes);
  if (!isHtml(mime)) return { title: "", text: tidy(decoded).slice(0, MAX_TEXT) };
  // Menus come first in a page, and the agent is shown only its start.
  const text = await htmlToText(decoded, { without: ["title", "nav"] });
  return { title: await titleOf(decoded), text: text.slice(0, MAX_TEXT) };
}

async function titleOf(html: string): Promise<string> {
  const { Parser } = await import("htmlparser2");
  let [title, inside] = ["", false];
  const parser = new Parser(
    {
      onopentag: (name) => (inside = name === "title"),
      ontext: (text) => (title += inside ? text : ""),
      onclosetag: () => inside && parser.pause(),
    },
    { recognizeSelfClosing: true },
  );
  parser.end(html);
  return title.replace(/\s+/g, " ").trim().slice(0, MAX_TITLE);
}
