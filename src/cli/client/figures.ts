const UNITS = ["B", "kB", "MB", "GB", "TB"];
const BAR = 24;

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export function sized(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), UNITS.length - 1);
  return `${(bytes / 1000 ** power).toFixed(power && 1)} ${UNITS[power] ?? ""}`;
}

export function bar(done: number, total: number): string {
  const filled = Math.floor(BAR * Math.max(0, Math.min(done / (total || 1), 1)));
  return "█".repeat(filled) + "░".repeat(BAR - filled);
}
