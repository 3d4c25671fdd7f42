// Text is cut into words here and not by Postgres, so that the index, queries and snippets agree whatever the
// database's locale, and so that languages written without spaces can be searched.
import { stem } from "porter2";

export interface Word {
  /** In lower case and without accents. */
  folded: string;
  start: number;
  end: number;
}

/** Each character of these scripts is a word, and a run of them is searched as a phrase. */
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => `\\p{sc=${script}}`)
  .join("");
const JAMO_SYLLABLE = "[\\u1100-\\u115f][\\u1160-\\u11ff]+";
const WORD = new RegExp(
  `${JAMO_SYLLABLE}|[${UNSPACED}ー][\\p{M}\\uff9e\\uff9f]*|(?:(?![${UNSPACED}ー])[\\p{L}\\p{N}][\\p{M}\\u00ad]*)+`,
  "gu",
);
const MAX_WORD = 80;
/** Letters that Unicode does not take apart into a base and an accent. */
const PLAIN: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

function fold(word: string): string {
  if (/^\w+$/.test(word)) return word.toLowerCase();
  return word
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]|[^\p{L}\p{N}\p{M}]/gu, "")
    .replace(/[ßæœøłđıς]/g, (letter) => PLAIN[letter] ?? letter)
    .normalize("NFC");
}

export function wordsOf(text: string): Word[] {
  const words = [];
  for (const { 0: word, index: start } of text.matchAll(WORD)) {
    const folded = fold(word).slice(0, MAX_WORD).toWellFormed();
    if (folded) words.push({ folded, start, end: start + word.length });
  }
  return words;
}

export const stemOf = (folded: string): string => (/^[a-z]+$/.test(folded) ? stem(folded) : folded);

export type Weight = "A" | "B" | "C";

/** A tsvector in which each word stands both as written, for prefixes, and as its stem. */
export function vectorOf(text: string, weight: Weight): string {
  const positions = new Map<string, string>();
  for (const [index, { folded }] of wordsOf(text).entries()) {
    const earlier = positions.get(folded);
    positions.set(folded, `${earlier ? `${earlier},` : ""}${index + 1}${weight}`);
  }
  // Words hold only letters, digits and marks, so nothing in one needs escaping.
  return [...positions]
    .map(([word, at]) => [...new Set([word, stemOf(word)])].map((form) => `'${form}':${at}`).join(" "))
    .join(" ");
}
