// The check on numbers: each that an answer gives must stand in what the model was shown.
import Big from "big.js";
import { withoutCitations } from "./citations.ts";

const NUMBER = /\d{1,3}(?:[ \u00a0\u202f'’]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*/g;
const LIST_MARKER = /^[ \t]*(?:#+ |\*\*)?\d{1,2}[.)](?=\**[ \t])/gm;
const SCALES: [RegExp, number][] = [
  [/^ ?(k|thousand)\b/i, 3],
  [/^ ?(m|mn|mio|million\w*)\b/i, 6],
  [/^ ?(bn|billion\w*)\b/i, 9],
];
const NOTATIONS = [
  { form: /^(\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d+)?$/, plain: (typed: string) => typed.replaceAll(",", "") },
  {
    form: /^(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$/,
    plain: (typed: string) => typed.replaceAll(".", "").replace(",", "."),
  },
];
const MAX_DIGITS = 40;

function numbersIn(text: string) {
  const plain = withoutCitations(text).replace(/[０-９]/g, (digit) => digit.normalize("NFKC"));
  return [...plain.matchAll(NUMBER)].map(({ 0: typed, index }) => {
    const joined = typed.replace(/[^\d.,]/g, "");
    const readings = NOTATIONS.filter(({ form }) => joined.length <= MAX_DIGITS && form.test(joined));
    const after = plain.slice(index + typed.length, index + typed.length + 12);
    return {
      typed,
      readings: readings.map((notation) => notation.plain(joined)),
      // A date such as 5.3.2024, or a row's cells such as 12,250,7, is several numbers.
      parts:
        readings.length > 0
          ? []
          : [...typed.split(/\D/), ...typed.split(/[^\d.]/).filter((part) => /^\d+\.\d+$/.test(part))],
      scale: SCALES.find(([word]) => word.test(after))?.[1] ?? 0,
    };
  });
}

/** The numbers in `said` that `shown` does not hold. One may be in another notation, or rounded. */
export function unfoundedFigures(said: string, shown: string): string[] {
  const known = [...new Set(numbersIn(shown).flatMap(({ readings, parts }) => [...readings, ...parts]))].map((value) =>
    Big(value),
  );
  function isKnown(value: string, scale: number): boolean {
    const decimals = value.split(".")[1]?.length ?? 0;
    return known.some((one) => one.times(`1e-${scale}`).round(decimals).eq(value));
  }

  const unfounded = numbersIn(said.replace(LIST_MARKER, "")).filter(({ readings, parts, scale }) =>
    readings.length > 0
      ? !readings.some((value) => isKnown(value, 0) || (scale > 0 && isKnown(value, scale)))
      : !parts.every((part) => isKnown(part, 0)),
  );
  return [...new Set(unfounded.map(({ typed }) => typed))];
}
