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
    .replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]|\u0640|[^\p{L}\p{N}\p{M}]/gu, "")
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

const MAX_JOINED = 5;
const MAX_PARTS = 6;
/** Shorter ones, such as 1/2, would be taken for plain numbers. */
const MIN_CODE = 6;
const PART = /\p{Lu}?\p{Ll}[\p{Ll}\p{M}]*|[\p{Lu}\p{M}]+(?!\p{Ll})|\p{N}+/gu;

/** The word at `at` run together with those that are tied to it: INV-2024-001 as inv2024001, and e-mail as email. */
export function joinedAt(text: string, words: Word[], at: number): Word[] {
  const joined = [];
  let [run, ties] = [words[at], ""];
  for (const next of words.slice(at + 1, at + MAX_JOINED)) {
    if (!run || next.start !== run.end + 1 || !"-‐‑–_/".includes(text.charAt(run.end))) break;
    ties += text.charAt(run.end);
    run = { folded: run.folded + next.folded, start: run.start, end: next.end };
    if (/\d/.test(run.folded) ? run.folded.length >= MIN_CODE : ties === "-") joined.push(run);
  }
  return joined;
}

/** The parts of a word such as TaxReturn2023. One with very many is a hash, whose parts mean nothing. */
function partsOf(text: string, { start, end }: Word): Word[] {
  const written = text.slice(start, end);
  if (!/\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}|\p{L}\p{N}|\p{N}\p{L}/u.test(written)) return [];
  const parts = [...written.matchAll(PART)];
  return (parts.length > MAX_PARTS ? [] : parts)
    .map(({ 0: part, index }) => ({ folded: fold(part), start: start + index, end: start + index + part.length }))
    .filter(({ folded }) => folded.length > 1 && folded.length <= MAX_WORD);
}

/** For each word of a text, the forms in which a person might type it. The word itself is the first. */
export const formsIn = (text: string): Word[][] =>
  wordsOf(text).map((word, at, words) => [word, ...partsOf(text, word), ...joinedAt(text, words, at)]);

export type Weight = "A" | "B" | "C" | "D";

/** A tsvector in which each form stands both as written, for prefixes and phrases, and as its stem. */
export function vectorOf(text: string, weight: Weight): string {
  const positions = new Map<string, string>();
  for (const [index, forms] of formsIn(text).entries()) {
    for (const { folded } of forms) {
      const earlier = positions.get(folded);
      positions.set(folded, `${earlier ? `${earlier},` : ""}${index + 1}${weight}`);
    }
  }
  // Words hold only letters, digits and marks, so nothing in one needs escaping.
  return [...positions]
    .map(([word, at]) => [...new Set([word, stemOf(word)])].map((form) => `'${form}':${at}`).join(" "))
    .join(" ");
}
