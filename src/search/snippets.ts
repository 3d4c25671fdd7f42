import type { Term } from "./query.ts";
import { stemOf, wordsOf } from "./words.ts";

const LEAD = 60;
const LENGTH = 240;

/** A line of plain text from a passage, around its matches, with the offsets at which they stand in it. */
export function snippetOf(passage: string, terms: Term[]): { snippet: string; marks: [number, number][] } {
  const text = passage.replace(/\s+/g, " ").trim();
  const matches = matchesIn(text, terms);
  const termsFrom = (from: number) =>
    new Set(matches.filter(({ start, end }) => start >= from && end <= from + LENGTH - LEAD).map(({ term }) => term))
      .size;
  const best = matches.toSorted((a, b) => termsFrom(b.start) - termsFrom(a.start))[0] ?? { start: 0, end: 0 };

  const afterSpace = text.indexOf(" ", best.start - LEAD) + 1;
  const from = best.start <= LEAD ? 0 : afterSpace > 0 && afterSpace <= best.start ? afterSpace : best.start;
  const limit = Math.max(from + LENGTH, best.end);
  const lastSpace = text.lastIndexOf(" ", limit);
  const to = limit >= text.length || lastSpace < best.end ? limit : lastSpace;

  const opening = from > 0 ? "…" : "";
  const shift = opening.length - from;
  return {
    snippet: opening + text.slice(from, to).toWellFormed() + (to < text.length ? "…" : ""),
    marks: matches
      .filter(({ start, end }) => start >= from && end <= to)
      .map(({ start, end }) => [start + shift, end + shift]),
  };
}

function matchesIn(text: string, terms: Term[]) {
  const words = wordsOf(text).map((word) => ({ ...word, stem: stemOf(word.folded) }));
  const matches = terms.flatMap((term) => {
    const stems = term.words.map(stemOf);
    const isAt = (at: number) =>
      term.words.every((wanted, offset) => {
        const { folded = "", stem } = words[at + offset] ?? {};
        const open = term.prefix && offset === stems.length - 1;
        return stems[offset] === stem || stems[offset] === folded || (open && folded.startsWith(wanted));
      });
    return words.flatMap(({ start }, at) =>
      isAt(at) ? { term, start, end: words[at + stems.length - 1]?.end ?? start } : [],
    );
  });
  return matches.sort((a, b) => a.start - b.start);
}
