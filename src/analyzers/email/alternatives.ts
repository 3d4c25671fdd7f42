/** Scripts that are written without spaces may be wrapped anywhere, so each of their characters counts as a word. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]|[[\p{L}\p{M}\p{N}]--[${UNSPACED}]]+`, "gv");

const wordsOf = (text: string) => text.normalize("NFKC").toLowerCase().match(WORD) ?? [];

/**
 * One body from the versions of a message: the one with the most words, and then the lines of the others that have a
 * word that it lacks. They mostly say the same, but a plain version may say only "view this in a browser".
 */
export function merged(versions: string[]): string {
  // The plain version comes first and reads best, so it wins a tie.
  const [fullest, ...others] = versions
    .map((text) => ({ text, words: new Set(wordsOf(text)) }))
    .filter(({ text }) => text.trim())
    .sort((a, b) => b.words.size - a.words.size);
  if (!fullest) return "";
  const parts = [fullest.text.trim()];
  for (const { text, words } of others) {
    const lines = text.split(/\r?\n/).filter((line) => wordsOf(line).some((word) => !fullest.words.has(word)));
    if (lines.length > 0) parts.push(lines.join("\n"));
    for (const word of words) fullest.words.add(word);
  }
  return parts.join("\n\n");
}
