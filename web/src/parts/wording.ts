// Numbers, times and names as people read them, in the browser's locale.

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** A date with no time is that day in every zone. */
export const day = (iso: string) => DATE.format(new Date(iso.length === 10 ? `${iso}T00:00` : iso));
export const moment = (iso: string) => MOMENT.format(new Date(iso));

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${count.toLocaleString()} ${count === 1 ? one : many}`;

function scaled(value: number, units: [name: string, size: number][]): string {
  const [name, size] = units.findLast(([, size], index) => value >= size || index === 0) ?? ["", 1];
  return `${(value / size).toLocaleString(undefined, { maximumFractionDigits: value < 10 * size ? 1 : 0 })} ${name}`;
}

export const bytes = (count: number) =>
  scaled(
    count,
    ["B", "kB", "MB", "GB", "TB"].map((name, power) => [name, 1000 ** power]),
  );

export const duration = (ms: number) =>
  scaled(ms, [
    ["ms", 1],
    ["s", 1000],
    ["min", 60_000],
    ["h", 3_600_000],
    ["d", 86_400_000],
  ]);

export const between = (start: string, end: string) => duration(Date.parse(end) - Date.parse(start));

/** "base_url" becomes "Base URL". */
export function label(name: string): string {
  const words = name.replaceAll("_", " ").replace(/\b(url|api|id|ocr)\b/g, (word) => word.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** The facts that there are, with dots between. */
export const line = (...facts: (string | false | null | undefined)[]) => facts.filter(Boolean).join(" · ");
