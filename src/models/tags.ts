// Which of a model's tags are worth filing under.
import { posix } from "node:path";
import { eng } from "stopword";
import { tagKey } from "../catalog/tags.ts";

const MAX_WORDS = 4;
const MAX_LENGTH = 60;
/** Words that are true of every file, or that a model writes when it has nothing to say. */
const EMPTY_WORDS = new Set([
  ...eng,
  "file",
  "document",
  "text",
  "content",
  "misc",
  "miscellaneous",
  "none",
  "unknown",
  "n/a",
]);

const MONTH = String.raw`(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?)`;
const CURRENCY = String.raw`(?:usd|eur|gbp|chf|jpy|cad|aud|inr|sek|nok|dkk|kr|dollars?|euros?|pounds?|francs?|yen|percent)`;
const UNFIT = [
  new RegExp(
    String.raw`^(?:${MONTH}|(?:mon|tues|wednes|thurs|fri|satur|sun)day|q[1-4]|of|\d(?:st|nd|rd|th)?|[ ,./-])+$`,
  ),
  /(?:^|\D)(?:\d{1,2}[./-]\d{1,2}[./-]\d{2,4}|\d{4}-\d\d-\d\d)|^\d{1,2}\.? (?:de )?\p{L}+\.? (?:de )?\d{4}$/u,
  new RegExp(String.raw`\p{Sc} ?\d|\d ?[\p{Sc}%]|\d ?(?:\w+ion |thousand )?${CURRENCY}\b|\b${CURRENCY} ?\d`, "u"),
  /\S@\S/,
  // Such as example.org, though not node.js.
  /:\/\/|^(?:[\p{L}\d-]+\.)+(?!js$)[a-z]{2,}(?:\/|$)/u,
];

/** The key to file under, or nothing when the tag is not fit to be one. */
export function fitTag(given: string, fileName: string): string | undefined {
  const key = tagKey(given).replace(/^[#"'“„\s]+|["'”“.,;:!\s]+$/g, "");
  const [letters, digits] = [/\p{L}/gu, /\p{N}/gu].map((kind) => key.match(kind)?.length ?? 0) as [number, number];
  const words = key.split(" ");
  if (letters + digits < 2 || digits > letters || words.length > MAX_WORDS || key.length > MAX_LENGTH) return undefined;
  if (words.every((word) => EMPTY_WORDS.has(word)) || UNFIT.some((form) => form.test(key))) return undefined;

  // A file called invoice.pdf is still an invoice, but scan_0042 is no topic.
  const stem = posix.parse(fileName).name;
  const plain = (name: string) => tagKey(name).replace(/[^\p{L}\p{N}]+/gu, " ");
  const names = /^\p{L}+$/u.test(stem) ? [fileName] : [fileName, stem];
  return names.map(plain).includes(plain(key)) ? undefined : key;
}
