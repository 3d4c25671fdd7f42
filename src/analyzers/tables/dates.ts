import { eitherOf } from "./numbers.ts";
import type { Value } from "./sheet.ts";

// These two decide for most cells, and spare them the patterns below.
const SAFE_ISO_DAY = /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])$/;
const COULD_BE_DATE = /\d(?:\d|日)$|[-/.]\d$|\d:\d\d/;

const ZONE = String.raw`(?:\s?(?:Z|UTC|[A-Z]{1,4}T|MES?Z|MSK|Uhr))?(?:\s?[-+]\d\d?:?(?:\d\d)?)?(?: \([A-Z ]+\))?`;
const TIME = String.raw`(?:(?:T|,? +(?:at )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?:\s?([ap])\.?m\b\.?)?${ZONE})?`;
const dated = (day: string) => new RegExp(`^${day}${TIME}$`, "iu");
const YEAR_FIRST = dated(String.raw`(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?`);
const YEAR_LAST = dated(String.raw`(\d\d?)(?:[-/]|\. ?)(\d\d?)(?:[-/]|\. ?)(\d{4}|\d\d)`);
const WEEKDAY = String.raw`(?:\p{L}{2,10}\.?,? )?`;
const DAY_MONTH = dated(String.raw`${WEEKDAY}(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(\p{L}{3,10})\.?,?[-/ ]?(\d{4}|\d\d)`);
const MONTH_DAY = dated(String.raw`${WEEKDAY}(\p{L}{3,10})\.?[- ](\d\d?)(?:st|nd|rd|th)?,?[- ](\d{4})`);
const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:T?([01]\d|2[0-3])([0-5]\d)([0-5]\d)?Z?)?$/;
const MONTH_ONLY = /^(\d{4})-(0[1-9]|1[0-2])$/;
const MONTH_YEAR = /^(\p{L}{3,10})\.?[- ](\d{4})$/u;

const MONTHS = new Map(
  ["en", "en-GB", "de", "fr", "es", "it", "nl", "pt"].flatMap((language) =>
    (["long", "short"] as const).flatMap((month) => {
      const names = new Intl.DateTimeFormat(language, { month, timeZone: "UTC" });
      return Array.from({ length: 12 }, (_, index): [string, number] => [
        names.format(Date.UTC(2000, index)).toLowerCase().replace(".", ""),
        index + 1,
      ]);
    }),
  ),
);
const monthNamed = (name = "") => MONTHS.get(name.toLowerCase());

/** Reads a date with its time as it is written, whatever its time zone. A month alone is "2024-03". */
export function readDate(text: string): Value | undefined {
  if (SAFE_ISO_DAY.test(text)) return certain(text);
  if (!COULD_BE_DATE.test(text)) return undefined;
  let parts;
  if ((parts = YEAR_FIRST.exec(text))) return certain(isoOf(parts[1], parts[2], parts[3], parts));
  if ((parts = YEAR_LAST.exec(text))) {
    const dayFirst = isoOf(parts[3], parts[2], parts[1], parts);
    const monthFirst = isoOf(parts[3], parts[1], parts[2], parts);
    // No country puts the month first between dots.
    return /^\d+\./.test(text) ? certain(dayFirst) : eitherOf("date", monthFirst, dayFirst);
  }
  if ((parts = DAY_MONTH.exec(text))) return certain(isoOf(parts[3], monthNamed(parts[2]), parts[1], parts));
  if ((parts = MONTH_DAY.exec(text))) return certain(isoOf(parts[3], monthNamed(parts[1]), parts[2], parts));
  if ((parts = MONTH_YEAR.exec(text))) return certain(isoOf(parts[2], monthNamed(parts[1]), 1, [])?.slice(0, 7));
  return MONTH_ONLY.test(text) ? certain(text) : undefined;
}

/** Reads 20240305 as a date. That is a number too, so this is for where a date is expected. */
export function readCompactDate(text: string): Value | undefined {
  const parts = COMPACT.exec(text);
  return parts ? certain(isoOf(parts[1], parts[2], parts[3], parts)) : undefined;
}

const certain = (value?: string): Value | undefined => (value === undefined ? undefined : { kind: "date", value });

type Field = string | number | undefined;

export const twoDigits = (field: Field): string => String(field).padStart(2, "0");

/** `parts` is a match of one of the patterns above, whose time follows its three fields. */
function isoOf(year = "", month: Field, day: Field, parts: (string | undefined)[]): string | undefined {
  // As in Excel, a year of two digits lies between 1950 and 2049.
  const fullYear = Number(year) + (year.length > 2 ? 0 : Number(year) < 50 ? 2000 : 1900);
  const [m, d] = [Number(month), Number(day)];
  if (!(m >= 1 && m <= 12 && d >= 1 && (d <= 28 || Date.UTC(fullYear, m - 1, d) < Date.UTC(fullYear, m)))) {
    return undefined;
  }
  const date = `${fullYear}-${twoDigits(m)}-${twoDigits(d)}`;
  if (parts[4] === undefined) return date;
  const [hour, minute = "", second = "00", half] = parts.slice(4);
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  return `${date}T${twoDigits(hours)}:${minute}:${second}`;
}
