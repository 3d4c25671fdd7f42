import ICAL from "ical.js";
import type { Input } from "../analyzer.ts";
import { type Component, parameterOf, piecesOf, propertiesOf, readComponents, textsOf } from "../content-lines.ts";
import { htmlToText } from "../html.ts";
import { filled, joined } from "../records.ts";
import { dayInWords, inZone, later, type Moment, parseMoment, show } from "./moments.ts";
import { recurrenceOf } from "./recurrence.ts";
import { UTC, zonesOf } from "./zones.ts";

const KINDS = new Map([
  ["vevent", "event"],
  ["vtodo", "to-do"],
  ["vjournal", "journal entry"],
]);

type MomentsOf = (component: Component, name: string, options?: { asWritten: boolean }) => Moment[];

const textOf = (component: Component, name: string) => textsOf(component, name)[0];

function momentReader(components: Component[], home?: string): MomentsOf {
  const zoneNamed = zonesOf(components);
  const homeZone = home ? zoneNamed(home) : undefined;
  return (component, name, options) =>
    propertiesOf(component, name).flatMap((property) => {
      const [, , , ...values] = property;
      const zone = parameterOf(property, "tzid");
      return values.flatMap((value) => {
        // A period is its start and its end.
        const moment = parseMoment(String([value].flat()[0]), zone ? zoneNamed(zone) : homeZone);
        // Google writes times in UTC, and names the zone that its owner sees them in.
        return moment?.zone === UTC && !options?.asWritten ? inZone(moment, homeZone) : (moment ?? []);
      });
    });
}

function endAfter(start: Moment, duration = ""): Moment | undefined {
  if (!/^\+?P(?=T?\d)(\d{1,5}[WD]){0,2}(T(\d{1,9}[HMS]){1,3})?$/.test(duration)) return undefined;
  const { weeks, days, hours, minutes, seconds } = ICAL.Duration.fromString(duration);
  return later(start, 7 * weeks + days, 1000 * (3600 * hours + 60 * minutes + seconds));
}

function timesOf(component: Component, momentsOf: MomentsOf) {
  const shown = (name: string) => momentsOf(component, name).map(show)[0];
  const [start] = momentsOf(component, "dtstart");
  const [due] = momentsOf(component, "due");
  // A time in UTC is shown on the clock of the start. One in a zone of its own, such as a landing, keeps that.
  const beside = (name: string) =>
    momentsOf(component, name).map((moment) => (moment.zone === UTC ? inZone(moment, start?.zone) : moment));
  const end = beside("dtend")[0] ?? (start && endAfter(start, textOf(component, "duration")));
  // An all-day event is written as ending on the day after its last.
  const last = end?.allDay ? later(end, -1) : end;
  const first = start ?? due;
  return {
    day: first && dayInWords(first),
    start: shown("dtstart") ?? textOf(component, "dtstart"),
    end: last && !(last.allDay && start && last.clock <= start.clock) && show(last),
    all_day: start?.allDay,
    time_zone: first?.zone?.name,
    due: shown("due"),
    completed: shown("completed"),
    instead_of: beside("recurrence-id").map(show)[0],
  };
}

function repetitionOf(component: Component, changes: Component[], momentsOf: MomentsOf) {
  const firstOf = (asWritten: boolean) =>
    ["dtstart", "due"].flatMap((name) => momentsOf(component, name, { asWritten }))[0];
  const start = firstOf(true);
  const [rules, added] = [propertiesOf(component, "rrule"), momentsOf(component, "rdate")];
  if (!start || rules.length + added.length === 0) return {};
  const changed = changes.flatMap((change) =>
    momentsOf(change, "recurrence-id").map((from) => ({
      from,
      to: textOf(change, "status") === "CANCELLED" ? undefined : (momentsOf(change, "dtstart")[0] ?? from),
    })),
  );
  return recurrenceOf({
    start,
    shownIn: firstOf(false)?.zone,
    rules,
    added,
    excluded: momentsOf(component, "exdate"),
    changed,
  });
}

const peopleOf = (component: Component, role: string) =>
  propertiesOf(component, role).map((person) => {
    const [name, address] = [
      parameterOf(person, "cn"),
      piecesOf(person)
        .join("")
        .replace(/^mailto:/i, ""),
    ];
    return name && address && name !== address ? `${name} <${address}>` : name || address;
  });

/** Google puts HTML where plain text belongs, and Outlook may give the description as HTML alone. */
async function descriptionOf(component: Component): Promise<string> {
  const text = textsOf(component, "description").join("\n") || (textOf(component, "x-alt-desc") ?? "");
  const isHtml = /<br\s*\/?>|<\/(a|b|p|div|span|li|html)>/i.test(text);
  return isHtml ? htmlToText(/<html/i.test(text) ? text : text.replaceAll("\n", "<br>")) : text;
}

export async function readCalendar(input: Input) {
  const components = await readComponents(input, ICAL.design.icalendar);
  const items = components.filter(([name]) => KINDS.has(name));
  const calendars = components.filter(([name]) => name === "vcalendar");
  if (calendars.length + items.length === 0) throw new Error("The file holds no calendar: it has no BEGIN:VCALENDAR.");
  const about = (...names: string[]) => [...new Set(calendars.flatMap((calendar) => textsOf(calendar, ...names)))];
  const homes = about("x-wr-timezone");
  const momentsOf = momentReader(components, homes.length === 1 ? homes[0] : undefined);

  const changes = new Map<string | undefined, Component[]>();
  for (const item of items.filter((item) => textOf(item, "recurrence-id"))) {
    const uid = textOf(item, "uid");
    if (!changes.get(uid)?.push(item)) changes.set(uid, [item]);
  }

  const entries = [];
  for (const item of items) {
    const fields = filled({
      title: textOf(item, "summary"),
      ...timesOf(item, momentsOf),
      ...repetitionOf(item, changes.get(textOf(item, "uid")) ?? [], momentsOf),
      location: textOf(item, "location"),
      status: textOf(item, "status")?.toLowerCase().replace("-", " "),
      organizer: peopleOf(item, "organizer")[0],
      attendees: peopleOf(item, "attendee"),
      categories: textsOf(item, "categories"),
      link: textOf(item, "url"),
    });
    const notes = joined("\n", [await descriptionOf(item), ...textsOf(item, "comment", "contact")]);
    entries.push({ kind: KINDS.get(item[0]), fields, notes });
  }
  return {
    about: filled({
      calendar: about("x-wr-calname", "name").join("; "),
      description: about("x-wr-caldesc", "description").join("\n"),
      cancellation: about("method").includes("CANCEL"),
    }),
    entries,
  };
}
