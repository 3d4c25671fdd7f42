import type { Analyzer, Input, Text } from "../analyzer.ts";
import { LISTED_RECORDS, MB } from "../limits.ts";
import { asLines, joined } from "../records.ts";

const QUICK = MB / 4;

const read = async (input: Input) => (await import("./events.ts")).readCalendar(input);

async function events(input: Input) {
  const { about, entries } = await read(input);
  const listed = (wanted: string) =>
    entries
      .filter(({ kind }) => kind === wanted)
      .slice(0, LISTED_RECORDS)
      .map(({ fields }) => fields);
  return {
    ...about,
    count: entries.length,
    events: listed("event"),
    todos: listed("to-do"),
    journal: listed("journal entry"),
  };
}

async function text(input: Input): Promise<Text> {
  const { about, entries } = await read(input);
  const texts = entries.map(({ kind = "event", fields: { title = "untitled", ...fields }, notes }) =>
    joined("\n", [asLines({ [kind]: title, ...fields }), notes]),
  );
  return { sections: [asLines(about), ...texts].map((text) => ({ text })) };
}

export const calendar: Analyzer = {
  name: "Calendar",
  claims: (mime) => mime === "text/calendar" || mime === "text/x-vcalendar",
  steps: [
    { name: "events", quickBelow: QUICK, read: events },
    { name: "text", quickBelow: QUICK, read: text },
  ],
};
