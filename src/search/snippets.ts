import type { Term, Wanted } from "./query.ts";
import { formsIn, stemOf, type Word } from "./words.ts";

const LEAD = 60;
const LENGTH = 240;
const MOST_TRIED = 100;

/** A line of plain text from a passage, around its matches, with the offsets at which they stand in it. */
export function snippetOf(passage: string, terms: Term[]): { snippet: string; marks: [number, number][] } {
  const text = passage.replace(/\s+/g, " ").trim();
  const matches = matchesIn(text, terms);
  const termsFrom = (from: number) =>
    new Set(matches.filter(({ start, end }) => start >= from && end <= from + LENGTH - LEAD).map(({ term }) => term))
      .size;
  const shown = matches.slice(0, MOST_TRIED).map(({ start }) => termsFrom(start));
  const best = matches[shown.indexOf(Math.max(...shown))] ?? { start: 0, end: 0 };

  const afterSpace = text.indexOf(" ", best.start - LEAD) + 1;
  const from = best.start <= LEAD ? 0 : afterSpace > 0 && afterSpace <= best.start ? afterSpace : best.start;
  const limit = Math.max(from + LENGTH, best.end);
  const lastSpace = text.lastIndexOf(" ", limit);
  const to = limit >= text.length || lastSpace < best.end ? limit : lastSpace;

  const opening = from > 0 ? "…" : "";
  const shift = opening.length - from;
  return {
    snippet: opening + text.slice(from, to).toWellFormed() + (to < text.length ? "…" : ""),
    marks: merged(matches.filter(({ start, end }) => start >= from && end <= to)).map(([start, end]) => [
      start + shift,
      end + shift,
    ]),
  };
}

/** Two terms may match the same letters, which are marked once. */
function merged(matches: { start: number; end: number }[]): [number, number][] {
  const marks: [number, number][] = [];
  for (const { start, end } of matches) {
    const last = marks.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else marks.push([start, end]);
  }
  return marks;
}

/** A stem starts as its word does, which spares most words the stemmer. */
const fits = ({ folded }: Word, { whole, prefix }: Wanted) =>
  folded[0] === whole[0] &&
  [folded, stemOf(folded)].some((form) => form === whole || (prefix !== undefined && form.startsWith(prefix)));

function matchesIn(text: string, terms: Term[]) {
  const words = formsIn(text);
  function spanAt(at: number, spelling: Wanted[]) {
    const found = [];
    for (const wanted of spelling) {
      const form: Word | undefined = words[at + found.length]?.find((one) => fits(one, wanted));
      if (!form) return [];
      found.push(form);
    }
    return { start: Math.min(...found.map(({ start }) => start)), end: Math.max(...found.map(({ end }) => end)) };
  }
  return terms
    .flatMap((term) =>
      term.spellings
        .flatMap((spelling) => words.flatMap((_, at) => spanAt(at, spelling)))
        .map((span) => ({ term, ...span })),
    )
    .sort((a, b) => a.start - b.start);
}
