// What a summary is told about a file.
import { analyzerFor } from "../../analyzers/index.ts";
import type { Signal } from "../../analyzers/media/signal.ts";
import type { TextSummary } from "../../analyzers/spool.ts";
import type { KeptTable } from "../../analyzers/tables/kept.ts";
import type { Scene } from "./scenes.ts";
import type { Subject } from "./step.ts";

const MAX_CHARACTERS = 10_000;
const MAX_OUTLINE = 1500;
const MAX_DETAILS = 1500;
/** A file with less text than this is told by its details too, as an archive is by its listing. */
const LITTLE_TEXT = 1000;

const titled = (title: string, text: string) => text && `${title}:\n${text}`;

export async function materialOf(subject: Subject): Promise<string> {
  const head = `File name: ${subject.name}\nContent type: ${subject.mime}`;
  const tables =
    analyzerFor(subject.mime).name === "Data" && ((await subject.result("tables")) as KeptTable[] | undefined);
  if (tables && tables.length > 0) return [head, ...tables.map(shapeOf)].join("\n\n").slice(0, MAX_CHARACTERS);

  const signal = (await subject.result("signal")) as Signal | null | undefined;
  const place = (await subject.result("place")) as TextSummary | undefined;
  const scenes = ((await subject.result("scenes")) ?? []) as Scene[];
  const shown = titled(
    "What its frames show",
    scenes.map(({ moment, caption }) => `[${moment}] ${caption}`).join("\n"),
  );
  const outline = titled("Its sections", await outlineOf(subject));
  const text = await subject.text(MAX_CHARACTERS - outline.length - shown.length);
  const wantsDetails = signal !== undefined || text.length < LITTLE_TEXT;
  const parts = [
    head,
    place?.excerpt && `It was taken at: ${place.excerpt}`,
    signal && describeSound(signal),
    wantsDetails && titled("Its details", await detailsOf(subject)),
    outline,
    titled("Its text", text),
    shown,
  ];
  return parts.filter(Boolean).join("\n\n");
}

async function outlineOf(subject: Subject): Promise<string> {
  const outline =
    (await subject.result("outline")) ?? ((await subject.result("text")) as TextSummary | undefined)?.outline;
  const names = ((outline ?? []) as TextSummary["outline"])
    .map(({ name }) => name)
    .filter((name) => !/^Page \d+$/.test(name));
  return names.join("; ").slice(0, MAX_OUTLINE);
}

async function detailsOf(subject: Subject): Promise<string> {
  const rows = (await subject.details()).filter(({ step }) => !["metadata", "signal", "outline"].includes(step));
  return rows
    .slice(0, 200)
    .map(({ label, value }) => `${label}: ${value}`)
    .join("\n")
    .slice(0, MAX_DETAILS);
}

/** A table without its rows, so that a long ledger is summarized as quickly as a short one. */
export function shapeOf({ row_count, columns, shape }: KeptTable): string {
  const described = shape.columns.map(({ name, kind, range, common }) => {
    const values = range
      ? `from ${range.min} to ${range.max}`
      : common?.map(({ value, count }) => `${value} (${count})`).join(", ");
    return `- ${name} (${kind})${values ? `: ${values}` : ""}`;
  });
  const examples = [columns, ...shape.examples].map((cells) => cells.map((cell) => cell.slice(0, 200)).join(" | "));
  return [`A table of ${row_count} rows. Example rows:`, ...examples, "Its columns:", ...described].join("\n");
}

function describeSound({ silent, loudness_lufs, loudness_range_lu, centroid_hz, flatness, silent_seconds }: Signal) {
  if (silent) return "Its sound: the recording is silent throughout.";
  const graded = (name: string, value: number | null, [low, high]: [number, number], words: string[]) =>
    value === null ? [] : `${name} ${words[Number(value >= low) + Number(value >= high)] ?? ""}`;
  return `Its sound: ${[
    graded("level", loudness_lufs, [-30, -14], ["quiet", "moderate", "loud"]),
    graded("dynamics", loudness_range_lu, [5, 12], ["steady", "moderate", "wide"]),
    graded("brightness", centroid_hz, [1200, 3500], ["dark", "balanced", "bright"]),
    graded("texture", flatness, [0.1, 0.4], ["tonal", "mixed", "noisy"]),
    silent_seconds >= 1 ? `${Math.round(silent_seconds)} seconds of silence` : [],
  ]
    .flat()
    .join(", ")}.`;
}
