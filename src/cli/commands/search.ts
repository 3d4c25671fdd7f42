import { Option } from "commander";
import type { operations } from "#api";
import { connect } from "../client/api.ts";
import { clientCommand, repeated, report, type Shared, whole } from "../client/command.ts";
import { endAs } from "../client/exit.ts";
import { bold, dim, type Line, marked, type Piece, warn } from "../client/terminal.ts";

type Filters = Omit<operations["search"]["parameters"]["query"], "q">;
type Found = operations["search"]["responses"][200]["content"]["application/json"];
/** openapi-fetch gives a tuple as a list. */
type Hit = Omit<Found["results"][number], "marks"> & { marks: number[][] };

export const search = clientCommand("search", "find the feeds that hold every word, best first", [
  "xixo search boiler warranty",
  "xixo search invoice --mime application/pdf --tag tax --from 2024-01-01",
  "xixo search lease --json | jq '.results[].feed_id'",
])
  .argument("<word...>", "the last may be the start of a word")
  .addOption(new Option("--type <type>", "only feeds of this type").choices(["file", "note", "address", "tag"]))
  .option("--mime <type>", "only this content type, or a family such as 'image/*'")
  .option("--tag <tag>", "only feeds with this tag; may be repeated", repeated)
  .option("--resource <key>", "only what is kept in this resource")
  .option("--from <date>", "only from this day on, as in 2024-01-31")
  .option("--to <date>", "only up to and including this day")
  .option("-n, --limit <count>", "how many to print", whole, 10)
  .option("--after <count>", "how many to pass over", whole)
  .action(async (words: string[], { json, url, token, ...filters }: Shared & Filters) => {
    const api = await connect({ url, token });
    const found = await api((to) => to.GET("/search", { params: { query: { q: words.join(" "), ...filters } } }));
    report({ json }, found, found.results.flatMap(hitLines));
    if (found.total === 0) endAs("not_found");
    if (json) return;
    if (found.total === 0) warn("Nothing was found. `xixo status` says whether anything is still being read.");
    else if (found.next !== null)
      warn(dim(`${found.total}${found.exact ? "" : " or more"} in all. For the next ones, add --after ${found.next}.`));
  });

function hitLines({ feed_id, title, page, label, snippet, marks }: Hit): Line[] {
  const where = [`feed ${feed_id}`, label, page && `page ${page}`].filter(Boolean).join(", ");
  return [[bold(title), dim(`  ${where}`)], ...(snippet ? [["  ", ...withMarks(snippet, marks)]] : [])];
}

/** Marks come in order, and do not overlap. */
function withMarks(snippet: string, marks: number[][]): Piece[] {
  let at = 0;
  const pieces = marks.flatMap(([start = 0, end = 0]) => {
    const [before, match] = [snippet.slice(at, start), snippet.slice(start, end)];
    at = end;
    return [before, marked(match)];
  });
  return [...pieces, snippet.slice(at)];
}
