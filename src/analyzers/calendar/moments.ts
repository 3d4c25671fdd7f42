import { UTC, type Zone } from "./zones.ts";

export const DAY = 86_400_000;

export interface Moment {
  /** What the clock and calendar on the wall show, in milliseconds as if that were UTC. */
  clock: number;
  /** Without one, it is that time wherever the reader is. */
  zone?: Zone;
  allDay?: boolean;
  /** Kept when the moment came from one, since an hour of the clock comes twice each autumn. */
  instant?: number;
}

/** A time that a clock change skips or repeats takes the offset from before the change, as RFC 5545 says. */
export function instantOf({ clock, zone, instant }: Moment): number {
  const offsetAt = zone?.offsetAt;
  if (instant !== undefined || !offsetAt) return instant ?? clock;
  const [before, after] = [offsetAt(clock - DAY), offsetAt(clock + DAY)];
  const changed = before !== after && offsetAt(clock - before) !== before && offsetAt(clock - after) === after;
  return clock - (changed ? after : before);
}

const at = (instant: number, zone?: Zone): Moment => ({
  clock: instant + (zone?.offsetAt?.(instant) ?? 0),
  zone,
  instant,
});

/** The same moment on another zone's clock, where both zones are known. */
export const inZone = (moment: Moment, zone?: Zone): Moment =>
  moment.zone?.offsetAt && zone?.offsetAt && moment.zone !== zone ? at(instantOf(moment), zone) : moment;

/** Days are added on the calendar and the rest by the stopwatch, which differ across a clock change. */
export function later(moment: Moment, days: number, milliseconds = 0): Moment {
  const moved = days === 0 ? moment : { ...moment, clock: moment.clock + days * DAY, instant: undefined };
  return moment.allDay ? moved : at(instantOf(moved) + milliseconds, moment.zone);
}

export function parseMoment(value: string, zone?: Zone): Moment | undefined {
  const [, year, month, day, hour, minute = "00", second = "00"] =
    /^(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)?)?/.exec(value.replace(/[-:]/g, "")) ?? [];
  const clock = Date.parse(`${year ?? ""}-${month ?? ""}-${day ?? ""}T${hour ?? "00"}:${minute}:${second}Z`);
  if (Number.isNaN(clock)) return undefined;
  return hour ? { clock, zone: value.endsWith("Z") ? UTC : zone } : { clock, allDay: true };
}

/** "2026-03-29" for a day, and "2026-03-29 09:00 +02:00" for a time, with no offset if its zone is not known. */
export function show(moment: Moment): string {
  const instant = instantOf(moment);
  const offset = moment.zone?.offsetAt?.(instant);
  const [day = "", time = ""] = new Date(instant + (offset ?? 0)).toISOString().split("T");
  const clock = moment.allDay ? day : `${day} ${time.slice(0, 5)}`;
  if (offset === undefined) return clock;
  return `${clock} ${offset < 0 ? "-" : "+"}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`;
}

const IN_WORDS = new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeZone: "UTC" });

/** "Sunday 29 March 2026", which is how people search for a day. */
export const dayInWords = ({ clock }: Moment): string => IN_WORDS.format(clock).replace(",", "");
