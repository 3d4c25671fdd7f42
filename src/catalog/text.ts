import type { Tx } from "./database.ts";
import { feedResults } from "./steps.ts";

/** A stretch of what a source says, with its page if it has pages. */
export interface Section {
  text: string;
  page?: number;
}

/** The result of a step that holds text. */
export interface Text {
  sections: Section[];
}

/** The steps whose results are a feed's text, in the order that they are read. Nothing a model wrote about it. */
export const TEXT_STEPS = ["text", "ocr", "transcript", "conversation", "place"];

export async function feedText(tx: Tx, feedId: number): Promise<string> {
  const results = await feedResults(tx, feedId).select("result").where("feed_steps.name", "in", TEXT_STEPS).execute();
  const pageOf = ({ page = Number.MAX_SAFE_INTEGER }: Section) => page;
  return results
    .sort((a, b) => TEXT_STEPS.indexOf(a.name) - TEXT_STEPS.indexOf(b.name))
    .flatMap(({ result }) => (result as Text).sections)
    .sort((a, b) => pageOf(a) - pageOf(b))
    .map(({ text }) => text)
    .join("\n\n");
}
