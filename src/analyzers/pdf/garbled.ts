const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** Whether a page's fonts fail to say which letters their glyphs are. That comes out in one of four ways. */
export function isGarbled(page: string): boolean {
  // Dotted leaders and ruled lines count once.
  const text = page.replace(/([^\p{L}\p{N}\s])(?: ?\1){2,}/gu, "$1");
  const characters = count(text, /\S/gu);
  const unassigned = count(text, /[\p{Co}\p{Cn}\ufffd]|(?!\s)\p{Cc}/gu);
  return unassigned > characters / 5 || isNumbered(text, characters) || isShifted(text) || isByteSwapped(text);
}

/** Glyphs numbered in order of first use start at "!", so the commonest letters come out as punctuation. */
const isNumbered = (text: string, characters: number) =>
  count(text, /[!-/:-@]/g) > characters / 2 && new Set(text.match(/[!"#$%&'*+]/g)).size >= 5;

/** Glyph numbers read as letters turn "The" into "7KH". Vowels are over a third of real words. */
function isShifted(text: string): boolean {
  const letters = (
    text
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .match(/[a-z]{4,}/gi) ?? []
  ).join("");
  const mostlyLatin = letters.length >= 100 && letters.length > count(text, /[\p{L}\p{N}]/gu) / 2;
  return mostlyLatin && count(letters, /[aeiouy]/gi) < 0.25 * letters.length;
}

/** Latin letters in UTF-16 of the wrong byte order are rare Chinese characters. */
function isByteSwapped(text: string): boolean {
  const wide = text.match(/[\u2000-\u7f00]/g) ?? [];
  return (
    wide.length >= 20 && wide.filter((character) => character.charCodeAt(0) % 256 === 0).length > 0.9 * wide.length
  );
}
