import { joinedAt, stemOf, wordsOf } from "./words.ts";

/** A word of the index that is `whole`, or that starts with `prefix`. */
export interface Wanted {
  whole: string;
  prefix?: string;
}

/** Words that must stand side by side: a quoted phrase, or one typed word such as INV-2024-001. */
export interface Term {
  typed: string;
  quoted: boolean;
  /** In lower case and without accents. */
  words: string[];
  /** The ways in which a text may write it. */
  spellings: Wanted[][];
}

const MAX_TERMS = 32;
const MAX_WORDS = 64;

/** Any string is a query. A feed matches when it holds every term, in whichever of its passages. */
export function parseQuery(query: string, { prefix = true } = {}): Term[] {
  const terms = [...query.matchAll(/["“„]([^"“”]*)["“”]|[^\s"“”„]+/g)]
    .map(([typed, quoted]) => ({ typed, quoted: quoted !== undefined, words: wordsOf(typed).slice(0, MAX_WORDS) }))
    .filter(({ words }) => words.length > 0)
    .slice(0, MAX_TERMS);
  return terms.map(({ typed, quoted, words }, index) => {
    const term = { typed, quoted, words: words.map(({ folded }) => folded) };
    if (quoted) return { ...term, spellings: [words.map(({ folded }) => ({ whole: folded }))] };
    const joined = joinedAt(typed, words, 0).filter(({ end }) => end === words.at(-1)?.end);
    const spellings = [words, ...joined.map((word) => [word]), ...withoutClitic(typed)].map((spelling) =>
      spelling.map(({ folded }, at) => {
        const isBeingTyped = prefix && index === terms.length - 1 && at === spelling.length - 1 && folded.length > 1;
        return { whole: stemOf(folded), ...(isBeingTyped && { prefix: folded }) };
      }),
    );
    return { ...term, spellings };
  });
}

/** Acme's is also found as Acme, and l'assurance as assurance. */
function withoutClitic(typed: string) {
  const bare = typed.replace(/^(?:[cdjlmnst]|qu)['’](?=\p{L}{3})|(?<=\p{L}{3})['’]s\b/giu, "");
  return bare === typed ? [] : [wordsOf(bare).slice(0, MAX_WORDS)];
}

const lexemes = ({ whole, prefix }: Wanted) => (prefix ? `('${whole}' | '${prefix}':*)` : `'${whole}'`);

export const toTsquery = ({ spellings }: Term): string =>
  `(${spellings.map((spelling) => spelling.map(lexemes).join(" <-> ")).join(" | ")})`;

/** Postgres ranks a phrase by the distance between its words, on another scale. This query is ranked by weight. */
export const anyWordOf = ({ spellings }: Term): string => spellings.flat().map(lexemes).join(" | ");
