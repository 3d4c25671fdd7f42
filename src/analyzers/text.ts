import { readFile } from "node:fs/promises";
import type { Analyzer, Input, Text } from "./analyzer.ts";
import { decodeMarkup } from "./charsets.ts";
import { asText, decode, headOf, looksPrintable } from "./decoding.ts";
import { htmlToText } from "./html.ts";
import { MB, requireWithin } from "./limits.ts";
import { metadata } from "./metadata.ts";

export const isHtml = (mime: string) => mime === "text/html" || mime === "application/xhtml+xml";

export async function readText({ path, size, mime }: Input): Promise<Text> {
  if (!looksPrintable(await headOf(path))) throw new Error("The file is named as text, but holds binary data.");
  requireWithin("bytes of text", size);
  const bytes = await readFile(path);
  return asText(isHtml(mime) ? await htmlToText(decodeMarkup(bytes)) : decode(bytes));
}

export const text: Analyzer = {
  name: "Text",
  claims: (mime) => /^text\/|[/+](json|xml)$/.test(mime),
  steps: [
    { ...metadata, only: isHtml },
    { name: "text", quickBelow: MB, read: readText },
  ],
};
