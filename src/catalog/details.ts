import { sql } from "kysely";
import type { Tx } from "./database.ts";
import { TEXT_STEPS } from "./text.ts";

export interface Detail {
  step: string;
  label: string;
  value: string;
}

const BOOKKEEPING = ["placement", "derived", "children", "answer", "drew_on", "rules"];
const LEFT_OUT = [...TEXT_STEPS, ...BOOKKEEPING, "caption", "scenes", "tables", "summary"];

/** The details of each feed, leaving out any result that is longer than `sizeLimit`. */
export async function detailsOf(tx: Tx, feedIds: number[], sizeLimit = 2 ** 31 - 1): Promise<(id: number) => Detail[]> {
  const results = await tx
    .selectFrom("feed_steps")
    .innerJoin("step_results", "step_results.id", "result_id")
    .select(["feed_steps.feed_id", "feed_steps.name", "result"])
    .where(sql<boolean>`feed_steps.feed_id = any(${feedIds})`)
    .where("feed_steps.name", "not in", LEFT_OUT)
    .where("result_size", "<=", sizeLimit)
    .orderBy(sql`feed_steps.name = 'outline', feed_steps.name`)
    .execute();
  return (id) => detailRows(results.filter(({ feed_id }) => feed_id === id));
}

export const feedDetails = async (tx: Tx, feedId: number) => (await detailsOf(tx, [feedId]))(feedId);

/** Flattens step results into labelled rows. Embedded metadata comes last, and no step repeats an earlier one's row. */
export function detailRows(steps: { name: string; result: unknown }[]): Detail[] {
  const shown = new Set<string>();
  const identity = ({ label, value }: Detail) => `${label.toLowerCase()}\n${value}`;
  return steps
    .toSorted((a, b) => Number(a.name === "metadata") - Number(b.name === "metadata"))
    .flatMap(({ name, result }) => flatten(name, result, []))
    .filter((row) => !shown.has(identity(row)) && shown.add(identity(row)));
}

function flatten(step: string, value: unknown, path: string[]): Detail[] {
  const label = path.length > 0 ? path : [step];
  if (Array.isArray(value) && value.some(isRecord)) {
    return value.flatMap((record, index) => flatten(step, record, [...label, String(index + 1)]));
  }
  if (isRecord(value) && !Array.isArray(value)) {
    return Object.entries(value).flatMap(([key, inner]) => flatten(step, inner, [...path, key]));
  }
  const text = [value].flat().join(", ").trim();
  return text ? [{ step, label: asLabel(label), value: text }] : [];
}

const isRecord = (value: unknown): value is object => typeof value === "object" && value !== null;

/** ["attachments", "1", "file_name"] becomes "Attachments 1 file name", and "GPSDateTime" "GPS Date Time". */
function asLabel(path: string[]): string {
  const words = path.join(" ").replace(/_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
