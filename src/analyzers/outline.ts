import type { WholeStep } from "./analyzer.ts";
import type { TextSummary } from "./spool.ts";

/** Where each page, sheet or chapter starts in the result of `text`. */
export const outline: WholeStep = {
  name: "outline",
  after: ["text"],
  quickBelow: Infinity,
  read: ({ results }) => Promise.resolve((results.text as TextSummary).outline),
};
