// Papa Parse's own guess is thrown by a title above the header, by decimal commas and by a table of one column.
import Papa from "papaparse";
import { valueOf } from "../tables/values.ts";

/** A tie goes to the earlier, since commas are the likeliest to be in the cells by chance. */
const SEPARATORS = ["\t", ";", ",", "|"];
/** The unit separator, which a table of one column is split at since no text holds it. */
const NONE = "\x1f";
const SAMPLE_ROWS = 100;

/** The separator that gives the longest run of equally wide rows, and the most rows with a number or a date. */
export function separatorOf(sample: string): string {
  const scores = SEPARATORS.map((separator) => {
    const options = { delimiter: separator, newline: "\n", preview: SAMPLE_ROWS, skipEmptyLines: "greedy" } as const;
    return scoreOf(Papa.parse<string[]>(sample, options).data, separator);
  });
  const best = Math.max(...scores);
  if (best > 0) return SEPARATORS[scores.indexOf(best)] ?? NONE;
  // One column whose commas are all in quotes was still written with the comma as its separator.
  return sample.includes(",") && !sample.replace(/"[^"]*("|$)/g, "").includes(",") ? "," : NONE;
}

function scoreOf(rows: string[][], separator: string): number {
  const split = rows.filter((cells) => cells.length > 1);
  let [run, longest] = [0, 0];
  rows.forEach(({ length }, index) => {
    run = length === 1 ? 0 : length === rows[index - 1]?.length ? run + 1 : 1;
    longest = Math.max(longest, run);
  });

  // Below a line of one cell, this may be one column in which some names or amounts have a comma.
  if (rows[0]?.length === 1) {
    const below = rows.length - rows.findIndex((cells) => cells.length > 1);
    const areValues = split.every((cells) => valueOf(cells.join(separator).trim()));
    const areProse = separator === "," && split.every((cells) => /^ \p{L}/u.test(cells.at(-1) ?? ""));
    if (longest < 2 || split.length * 2 <= below || areValues || areProse) return 0;
  }
  return longest + split.filter((cells) => cells.some((cell) => valueOf(cell.trim()))).length;
}
