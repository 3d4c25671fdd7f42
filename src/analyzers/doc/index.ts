import type { Analyzer, Input, Text } from "../analyzer.ts";
import { MB } from "../limits.ts";
import { metadata } from "../metadata.ts";
import { outline } from "../outline.ts";

const TYPES = [
  /^(application\/msword|(application|text)\/rtf)$/,
  /^application\/vnd\.openxmlformats-officedocument\.(wordprocessingml|presentationml)\./,
  /^application\/vnd\.ms-(word|powerpoint)\.(document|template|presentation|slideshow)\.macroenabled/i,
  /^application\/vnd\.oasis\.opendocument\.(text|presentation)/,
];

async function text(input: Input): Promise<Text> {
  const { readDocument } = await import("./read.ts");
  return { sections: await readDocument(input) };
}

export const doc: Analyzer = {
  name: "Doc",
  claims: (mime) => TYPES.some((type) => type.test(mime)),
  steps: [metadata, { name: "text", quickBelow: MB, read: text }, outline],
};
