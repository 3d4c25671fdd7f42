import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { text as readAll } from "node:stream/consumers";
import { type Analysis, analysisOf, type Api, connect, type Feed, feedOf } from "../client/api.ts";
import { clientCommand, report, type Shared, whole } from "../client/command.ts";
import { excerptOf, failedSteps, kindOf, stepLines, textOf } from "../client/learned.ts";
import { bold, dim, flushed, type Line, print, printJson, table } from "../client/terminal.ts";

const EXCERPT = 400;

export const show = clientCommand("show", "print what is known of a feed, or its text", [
  "xixo show 12",
  "xixo show 12 --text | less",
])
  .argument("<feed>", "its number, as `add`, `search` and `ask` print it", whole)
  .option("--text", "print all of its text, and nothing else")
  .action(async (id: number, options: Shared & { text?: boolean }) => {
    const api = await connect(options);
    if (options.text) return printText(api, id, options);
    const [feed, excerpt] = await Promise.all([feedOf(api, id), excerptOf(api, id, EXCERPT)]);
    const analysisId = feed.open_analysis_id ?? feed.analysis_id;
    const analysis = analysisId === null ? undefined : await analysisOf(api, analysisId, 0);
    report(options, feed, feedLines(feed, excerpt, analysis));
  });

async function printText(api: Api, id: number, { json }: Shared): Promise<void> {
  const input = Readable.from(textOf(api, id));
  if (json) {
    printJson({ feed_id: id, text: await readAll(input) });
    return;
  }
  for await (const line of createInterface({ input, crlfDelay: Infinity })) {
    print([line]);
    if (!(await flushed(process.stdout))) break;
  }
}

function feedLines(feed: Feed, excerpt: string, analysis?: Analysis): Line[] {
  const originals = feed.references.filter(({ role }) => role === "original");
  const facts: [string, string | null | undefined][] = [
    ["Summary", feed.summary],
    ["Tags", feed.tags.join(", ")],
    ["Kind", kindOf(feed)],
    ["Source", feed.source],
    ...originals.map(({ resource, path, gone }): [string, string] => [
      gone ? "Gone from" : "Stored",
      `${resource}: ${path}`,
    ]),
    ["Part of", feed.parent_id === null ? null : `feed ${feed.parent_id}`],
    ...feed.children.map(({ id, key }): [string, string] => ["Holds", `${key} (feed ${id})`]),
    ["Added", new Date(feed.created_at).toLocaleString()],
    ["Analysis", analysis && [analysis.id, analysis.status, analysis.error].filter(Boolean).join(", ")],
  ];
  const section = (title: string, lines: Line[]) => (lines.length > 0 ? ["", bold(title), ...lines] : []);
  return [
    [bold(feed.title), dim(`  feed ${feed.id}`)],
    ...table(
      facts.flatMap(([label, value]) => (value ? [[dim(label), value]] : [])),
      "  ",
    ),
    ...section("Failed steps", analysis ? stepLines(failedSteps(analysis)) : []),
    ...section(
      "Details",
      table(
        feed.details.map(({ label, value }) => [dim(label), value]),
        "  ",
      ),
    ),
    ...section("Text", excerpt ? [`  ${excerpt}`] : []),
  ];
}
