// What a rule may ask of a feed, and the tests that need no query.
import { braceExpand, minimatch } from "minimatch";
import { z } from "zod";
import { storable } from "./database.ts";
import { isUsableTag, tagKey, UNUSABLE_TAG } from "./tags.ts";

const MAX_ALTERNATIVES = 50;
/** A name that starts with # or !, or holds +(…), is taken as it is written. */
const GLOB = { dot: true, matchBase: true, nocomment: true, nonegate: true, noext: true };

const folded = (path: string) => path.normalize("NFC").toLowerCase();
const isGlob = (pattern: string) => /[*?]/.test(pattern);

/** From version 11 minimatch does not backtrack, so only braces can make a glob slow. */
const isTooWide = (glob: string) =>
  braceExpand(glob, { braceExpandMax: MAX_ALTERNATIVES + 1 }).length > MAX_ALTERNATIVES;

const typed = (max: number) => z.string().overwrite(storable).trim().min(1, "It is empty.").max(max);

export const ruleTag = z.string().overwrite(tagKey).refine(isUsableTag, UNUSABLE_TAG);

export const ruleConditions = z
  .strictObject({
    mime: typed(255)
      .toLowerCase()
      .regex(/^(?:[\w.+-]+\/(?:[\w.+-]+|\*)|\*\/\*)$/, "Give a content type such as application/pdf, or image/*.")
      .describe("A content type, a family such as image/*, or */* for all."),
    kind: typed(100).describe("What the summary says that it is, such as invoice."),
    tag: ruleTag,
    path: typed(300)
      .refine(
        (pattern) => !(isGlob(pattern) && isTooWide(pattern)),
        `A glob's braces give at most ${MAX_ALTERNATIVES} alternatives.`,
      )
      .describe("A glob if it has * or ?, and otherwise any part of the path."),
    text: typed(500).describe("Words and quoted phrases, all of which its text must hold."),
  })
  .partial();

export type Conditions = z.infer<typeof ruleConditions>;

export function pathMeets(path: string, pattern: string): boolean {
  const [rooted, wanted] = [folded(`/${path}`), folded(pattern)];
  if (!isGlob(wanted)) return rooted.includes(wanted);
  // A glob with a slash is read from the top, and one that ends in a slash takes all that is below.
  const glob = wanted.includes("/") ? wanted.replace(/^\/?/, "/").replace(/\/$/, "/**") : wanted;
  return minimatch(rooted, glob, GLOB);
}
