import type { Analyzer, Input, Text } from "../analyzer.ts";
import { asText, bytesOfText, decode, decodeFile, requirePrintable } from "../decoding.ts";
import { MB } from "../limits.ts";
import type { Batch } from "../tables/sheet.ts";
import { computeFrom, sectionsOf, tablesFrom } from "../tables/steps.ts";

const QUICK = MB;

const isDelimited = (mime: string) => mime === "text/csv" || mime === "text/tab-separated-values";
const isJsonLines = (mime: string) => mime === "application/x-ndjson";
const isJson = (mime: string) => /[/+]json5?$/.test(mime) || isJsonLines(mime);
const isXml = (mime: string) => /[/+]xml$|\/x-opml$/.test(mime) && mime !== "application/xhtml+xml";
const isYaml = (mime: string) => /[/+]yaml$/.test(mime);
const isTabular = (mime: string) => isDelimited(mime) || isJson(mime);

const sourceOf = async (input: Input) => decode(await bytesOfText(input));

async function* sheets(input: Input): AsyncGenerator<Batch> {
  if (isJson(input.mime)) {
    yield* (await import("./json.ts")).jsonSheets(await sourceOf(input), isJsonLines(input.mime));
  } else if (isDelimited(input.mime)) {
    await requirePrintable(input.path);
    yield* (await import("./csv.ts")).csvSheets(decodeFile(input.path));
  }
}

async function text(input: Input): Promise<Text> {
  if (isDelimited(input.mime)) return { sections: sectionsOf(sheets(input)) };
  const source = await sourceOf(input);
  if (isXml(input.mime)) return { sections: (await import("./xml.ts")).xmlSections(source) };
  return asText(
    isJson(input.mime) ? (await import("./json.ts")).jsonText(source) : (await import("./yaml.ts")).yamlText(source),
  );
}

export const data: Analyzer = {
  name: "Data",
  claims: (mime) => isTabular(mime) || isXml(mime) || isYaml(mime),
  steps: [
    { name: "text", quickBelow: QUICK, read: text },
    { name: "tables", quickBelow: QUICK, only: isTabular, read: tablesFrom(sheets) },
  ],
  compute: computeFrom(sheets),
};
