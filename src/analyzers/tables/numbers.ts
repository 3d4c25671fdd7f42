import type { Value } from "./sheet.ts";

// Most numbers are one of these two, and skip the patterns below.
const PLAIN = /^-?\d+$/;
const POINTED = /^-?\d+\.(?:\d\d?|\d{4,})$/;
const CURRENCY = `[A-Z]{0,2}\\p{Sc}[A-Z]{0,2}|${Intl.supportedValuesOf("currency").join("|")}|(?:[kKF]r|Rs)\\.?|zł|Kč|Ft|lei|円|元`;
const MINUS = "[-−–]";
const BEFORE = `[+(\\s]|${MINUS}|${CURRENCY}`;
const AFTER = `[%)\\s]|${MINUS}|${CURRENCY}`;
/** A dash straight after the decimal mark stands for no cents, as in 850,– and 60,--. */
const NO_CENTS = "[.,][-−–—‒‑]{1,3}";
const DRESSED = new RegExp(
  `^'?((?:${BEFORE}){0,6})([.,]?\\d(?:[\\d.,'’\\s]{0,60}\\d)?)(?:(${NO_CENTS})|[.,])?([eE][-+]?\\d{1,3})?((?:${AFTER}){0,6})$`,
  "u",
);
const NEGATIVE = new RegExp(`${MINUS}|\\(.*\\)`);

/** Digits in groups of three, or of two and then three as in India, with `decimal` before the fraction. */
const written = (group: string, decimal: string) =>
  new RegExp(`^(\\d*|[1-9]\\d{0,2}(?:(?:[${group}'’\\s]\\d{3})+|(?:,\\d\\d)+,\\d{3}))(?:[${decimal}](\\d+))?$`);
const ENGLISH = written(",", ".");
const CONTINENTAL = written(".", ",");

/** Reads a number as people write it: grouped, with a currency or a percent sign, or negative in brackets. */
export function readNumber(text: string): Value | undefined {
  if (PLAIN.test(text)) return { kind: "number", value: text };
  if (POINTED.test(text)) return { kind: "number", value: text, proves: "english" };
  const [, before = "", digits, noCents, exponent = "", after = ""] = DRESSED.exec(text) ?? [];
  if (!digits) return undefined;

  const sign = NEGATIVE.test(before + after) ? "-" : "";
  const readAs = (notation: RegExp) => {
    const [, whole, fraction] = notation.exec(digits) ?? [];
    if (whole === undefined) return undefined;
    return `${sign}${whole.replace(/\D/g, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`;
  };
  const [english, continental] = [readAs(ENGLISH), readAs(CONTINENTAL)];
  if (english && continental && english !== continental) {
    // Nobody groups the digits before an exponent, and no price is $1,234 and means a dollar and some cents.
    if (exponent) return { kind: "number", value: english.includes(".") ? english : continental };
    if (noCents)
      return english.includes(".") ? eitherOf("number", undefined, continental) : eitherOf("number", english);
    if (/(?<![A-Z])[$£]/.test(before) && digits.includes(",")) return { kind: "number", value: english };
  }
  return eitherOf("number", english, continental);
}

/** The value that a text has, given what it would mean in each notation. */
export function eitherOf(kind: Value["kind"], english?: string, continental?: string): Value | undefined {
  if (english === undefined) {
    return continental === undefined ? undefined : { kind, value: continental, proves: "continental" };
  }
  if (continental === undefined) return { kind, value: english, proves: "english" };
  return english === continental ? { kind, value: english } : { kind, value: english, continental };
}

/** A spreadsheet's numbers are good to 15 digits. The rest is binary noise, as in 0.30000000000000004. */
export function decimalOf(number: number): string {
  const text = String(number);
  return text.length <= 15 || Number.isInteger(number) ? text : String(Number(number.toPrecision(15)));
}
