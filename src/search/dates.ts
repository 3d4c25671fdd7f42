// A feed's date is the day that a person would give for it.
import { sql } from "kysely";

/** Where steps record a date, best first. A PDF's and an Office file's are in their metadata. */
const RECORDED = [
  ["message", "date"],
  ["mailbox", "latest"],
  ["entry", "date"],
  ["page", "taken_at"],
  ["pass", "date"],
  ["book", "date"],
  ["metadata", "DateTimeOriginal"],
  ["metadata", "CreationDate"],
  ["metadata", "CreateDate"],
  ["metadata", "Creation-date"],
];

const RECORDED_ROWS = sql.raw(RECORDED.map(([step, field], place) => `('${step}', '${field}', ${place})`).join());

const recordedFor = (feedId: string) => sql`array(
  select (select result ->> field from step_results where id = result_id)
  from (values ${RECORDED_ROWS}) as recorded (name, field, place)
  join feed_steps using (name) where feed_id = ${sql.ref(feedId)} order by place)`;

export interface DateClues {
  recorded: (string | null)[];
  version: string | null;
  added: Date;
}

/** The `DateClues`, as columns to select from `feeds`. */
export const DATE_CLUES = sql`${recordedFor("feeds.id")} || ${recordedFor("feeds.parent_id")}
    || (select to_char(date, 'YYYY-MM-DD') from feeds as parent where id = feeds.parent_id) as recorded,
  (select version from feed_references where feed_id = feeds.id and role = 'original') as version,
  feeds.created_at as added`;

/** What formats write for a clock that was never set. */
const UNSET = /^(0|1[0-6]|1899-12-3|190[04]-01-01|1970-01-01|1980-01-01)/;

/** Its own date, or that of the mail or archive that it came in; else when its file last changed, or it was added. */
export function dateOf({ recorded, version, added }: DateClues) {
  // A file in a folder has its size and its time as its version.
  const changed = new Date(Number(/^\d+:(\d+)(\.\d+)?$/.exec(version ?? "")?.[1])).toJSON() as string | null;
  return [...recorded, changed].map(dayIn).find(Boolean) ?? added.toISOString().slice(0, 10);
}

/** The day as it is written, whatever the zone. Exiftool writes 2024:03:05, and a book may have only a year. */
function dayIn(written: string | null): string | undefined {
  const [, year, month = "01", day = "01"] = /^(\d{4})(?:$|[-:](\d\d)(?:$|[-:](\d\d)))/.exec(written ?? "") ?? [];
  const date = `${year}-${month}-${day}`;
  return !UNSET.test(date) && (new Date(date).toJSON() as string | null)?.startsWith(date) ? date : undefined;
}
