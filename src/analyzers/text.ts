import type { Analyzer, Input, Text } from "./analyzer.ts";
import { decodeMarkup } from "./charsets.ts";
import { asText, bytesOfText, decode } from "./decoding.ts";
import { htmlToText } from "./html.ts";
import { MB } from "./limits.ts";
import { metadata } from "./metadata.ts";

export const isHtml = (mime: string) => mime === "text/html" || mime === "application/xhtml+xml";

export async function readText(input: Input): Promise<Text> {
  const bytes = await bytesOfText(input);
  return asText(isHtml(input.mime) ? await htmlToText(decodeMarkup(bytes)) : decode(bytes));
}

export const text: Analyzer = {
  name: "Text",
  claims: (mime) => /^text\/|[/+](json|xml)$/.test(mime),
  steps: [
    { ...metadata, only: isHtml },
    { name: "text", quickBelow: MB, read: readText },
  ],
};
