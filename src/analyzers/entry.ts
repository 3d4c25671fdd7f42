import { readFile } from "node:fs/promises";
import { z } from "zod";
import type { Analyzer, Input, Text } from "./analyzer.ts";
import { ENTRY_TYPE } from "./content-types.ts";
import { asText, decode } from "./decoding.ts";
import { htmlToText } from "./html.ts";
import { MB, requireWithin } from "./limits.ts";
import { asLines, filled, joined } from "./records.ts";

const value = z.union([z.string(), z.number(), z.boolean()]);

/** A record that a resource found, such as an RSS item or an issue. It is stored as JSON. */
const entrySchema = z.object({
  title: z.string().nullish(),
  url: z.string().nullish(),
  author: z.string().nullish(),
  /** ISO 8601 where the source's date could be read, and otherwise as the source wrote it. */
  date: z.string().nullish(),
  /** The body, as either or both. Feeds often give all of it as HTML and only its start as text. */
  html: z.string().nullish(),
  text: z.string().nullish(),
  /** Whatever else the source says, such as an issue's state and labels. */
  fields: z.record(z.string(), z.union([value, z.array(value)]).nullable()).nullish(),
});

export type Entry = z.infer<typeof entrySchema>;

async function parse({ path, size }: Input): Promise<Entry> {
  requireWithin("bytes of text", size);
  const source = decode(await readFile(path));
  try {
    return entrySchema.parse(JSON.parse(source));
  } catch (cause) {
    const problem = cause instanceof z.ZodError ? z.prettifyError(cause).replace(/\s*[✖→]/g, "") : " it is not JSON";
    throw new Error(`The entry is damaged:${problem}.`, { cause });
  }
}

async function details(input: Input) {
  const { title, url, author, date, fields } = await parse(input);
  return { ...filled({ title, url, author, date }), ...(fields && { fields }) };
}

async function text(input: Input): Promise<Text> {
  const { title, url, author, date, html, text, fields } = await parse(input);
  // A field that is false says something here, as "draft: false" does.
  const others = Object.entries(fields ?? {}).map(([name, value]) =>
    asLines({ [name]: value === false ? "no" : value }),
  );
  const head = joined("\n", [title, asLines({ author, date, URL: url }), ...others]);
  return asText(joined("\n\n", [head, (await htmlToText(html ?? "")) || text]));
}

export const entry: Analyzer = {
  name: "Entry",
  claims: (mime) => mime === ENTRY_TYPE,
  steps: [
    { name: "entry", quickBelow: 10 * MB, read: details },
    { name: "text", quickBelow: MB, read: text },
  ],
};
