import { stemOf, wordsOf } from "./words.ts";

/** Words that must stand side by side: a quoted phrase, or one typed word such as INV-2024-001. */
export interface Term {
  words: string[];
  /** Its last word may be the start of a longer one. */
  prefix: boolean;
}

const MAX_TERMS = 32;
const MAX_WORDS = 64;

/** Any string is a query. A feed matches when it holds every term, in whichever of its passages. */
export function parseQuery(query: string): Term[] {
  const terms = [...query.matchAll(/["“„]([^"“”]*)["“”]|[^\s"“”„]+/g)]
    .map(([typed, quoted]) => ({ words: wordsOf(typed).map(({ folded }) => folded), quoted: quoted !== undefined }))
    .filter(({ words }) => words.length > 0)
    .slice(0, MAX_TERMS);
  return terms.map(({ words, quoted }, index) => ({
    words: words.slice(0, MAX_WORDS),
    prefix: index === terms.length - 1 && !quoted && (words.at(-1)?.length ?? 0) > 1,
  }));
}

export function toTsquery({ words, prefix }: Term): string {
  return words
    .map((word, index) =>
      prefix && index === words.length - 1 ? `('${stemOf(word)}' | '${word}':*)` : `'${stemOf(word)}'`,
    )
    .join(" <-> ");
}
