// Rules are worked out on the wall clock, so a meeting at nine stays at nine when the clocks change.
import ICAL from "ical.js";
import { RRuleTemporal } from "rrule-temporal";
import { toText } from "rrule-temporal/totext";
import type { Property } from "../content-lines.ts";
import { LISTED_OCCURRENCES } from "../limits.ts";
import { DAY, inZone, type Moment, parseMoment, show } from "./moments.ts";
import type { Zone } from "./zones.ts";

interface Series {
  /** In the zone that it was written in, whose clock and calendar the rules follow. */
  start: Moment;
  shownIn?: Zone;
  rules: Property[];
  added: Moment[];
  excluded: Moment[];
  /** Occurrences that have an event of their own, with their new start, or with none if they were cancelled. */
  changed: { from: Moment; to?: Moment }[];
}

const stamp = (clock: number) => new Date(clock).toISOString().replace(/[-:]|\.\d+/g, "");

function follow([, , type, value]: Property, start: Moment, wanted: number): { words: string; clocks?: number[] } {
  if (type !== "recur") return { words: String(value) };
  const { until, ...parts } = value as { until?: string; freq?: string };
  // vCalendar 1.0 has rules of another grammar, such as "W1 MO #4".
  if (!parts.freq) return { words: Object.keys(parts).join(";").toUpperCase() };
  const written = (ICAL.design.icalendar.value as { recur: { toICAL(parts: object): string } }).recur.toICAL(parts);
  const last = until ? parseMoment(until, start.zone) : undefined;
  const end = last && inZone(last, start.zone);
  const limit = end ? end.clock + (end.allDay ? DAY - 1 : 0) : Infinity;
  try {
    const rule = new RRuleTemporal({ rruleString: `DTSTART:${stamp(start.clock)}\nRRULE:${written}` });
    const words = toText(rule, "en", { excludeTzAbbreviation: true });
    const dates = rule.all((date, index) => index < wanted && date.epochMilliseconds <= limit);
    return {
      words: end ? `${words} until ${show({ clock: end.clock, allDay: true })}` : words,
      clocks: dates.map((date) => date.epochMilliseconds),
    };
  } catch {
    // A rule that is malformed, or that names a day which never comes, is shown as it was written.
    return { words: written };
  }
}

/** A series' rules in words, and its first dates with the exceptions applied. */
export function recurrenceOf({ start, shownIn, rules, added, excluded, changed }: Series) {
  const wanted = LISTED_OCCURRENCES + 1 + excluded.length + changed.length;
  const followed = rules.map((rule) => follow(rule, start, wanted));
  const onClock = (moment: Moment) => inZone(moment, start.zone);
  const shown = (moment: Moment) => show(inZone(moment, shownIn));
  const ruledIn = start.zone && shownIn?.offsetAt && shownIn !== start.zone ? ` (in ${start.zone.name})` : "";
  const dayOf = (clock: number) => Math.floor(clock / DAY);

  // An exception is often a bare date though its event has a time, or the other way round.
  const gone = [...excluded, ...changed.map(({ from }) => from)].map(onClock);
  const goneTimes = new Set(gone.map(({ clock }) => clock));
  const goneDays = new Set(gone.filter(({ allDay }) => allDay ?? start.allDay).map(({ clock }) => dayOf(clock)));

  const ruled = followed.flatMap(({ clocks = [] }) => clocks.map((clock) => ({ ...start, clock, instant: undefined })));
  const dates = [start, ...ruled, ...added.map(onClock)]
    .filter(({ clock }) => !goneTimes.has(clock) && !goneDays.has(dayOf(clock)))
    .concat(changed.flatMap(({ to }) => (to ? onClock(to) : [])))
    .sort((a, b) => a.clock - b.clock)
    .filter(({ clock }, index, all) => clock !== all[index - 1]?.clock);
  const listed = followed.every(({ clocks }) => clocks) ? dates.slice(0, LISTED_OCCURRENCES) : [];
  return {
    repeats: followed.map(({ words }) => words).join("; ") + (rules.length > 0 ? ruledIn : ""),
    [dates.length > LISTED_OCCURRENCES ? "first_dates" : "dates"]: listed.map(shown),
    except: excluded.map(onClock).map(shown),
  };
}
