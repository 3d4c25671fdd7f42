import ICAL from "ical.js";
import { findIana } from "windows-iana";
import { type Component, textsOf } from "../content-lines.ts";

export interface Zone {
  name: string;
  /** How far its clocks are ahead of UTC at an instant, in milliseconds. A zone that is only a name has none. */
  offsetAt?: (instant: number) => number;
}

export const UTC: Zone = { name: "UTC", offsetAt: () => 0 };

const OFFSET = /(?:GMT|UTC)([+-])(\d\d?):?(\d\d)?/;

function offsetIn(text: string): number {
  const [, sign, hours = 0, minutes = 0] = OFFSET.exec(text) ?? [];
  return (sign === "-" ? -60_000 : 60_000) * (60 * Number(hours) + Number(minutes));
}

function builtIn(timeZone: string): Zone | undefined {
  if (OFFSET.exec(timeZone)?.[0] === timeZone) return { name: timeZone, offsetAt: () => offsetIn(timeZone) };
  try {
    const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
    return { name: timeZone, offsetAt: (instant) => offsetIn(format.format(instant)) };
  } catch {
    return undefined;
  }
}

function defined(name: string, definition: Component): Zone {
  const zone = new ICAL.Timezone(new ICAL.Component(definition));
  // ical.js asks for the time on the clock, which is what the offset is needed to find.
  const offsetOn = (clock: number) => 1000 * zone.utcOffset(ICAL.Time.fromJSDate(new Date(clock), true));
  try {
    offsetOn(Date.UTC(2000, 0));
    return { name, offsetAt: (instant) => offsetOn(instant + offsetOn(instant)) };
  } catch {
    return { name };
  }
}

/**
 * Finds the zones that a file names. A standard name comes before the file's own definition, which often has this
 * year's rules alone. An abbreviation comes after it: to Intl, "BST" is Bangladesh.
 */
export function zonesOf(components: Component[]): (name: string) => Zone {
  const definitions = new Map(
    components.filter(([name]) => name === "vtimezone").map((zone) => [textsOf(zone, "tzid")[0], zone]),
  );
  function find(name: string): Zone {
    // Some programs put their own path first, as in /mozilla.org/20050126_1/Europe/Berlin.
    const paths = [-3, -2].map((start) => name.split("/").slice(start).join("/")).filter((path) => path.includes("/"));
    const standard = [...paths, ...findIana(name, "001").slice(0, 1)].map(builtIn).find(Boolean);
    const definition = definitions.get(name);
    return (
      standard ??
      (definition && defined(name, definition)) ??
      (/^(?!UTC|GMT|.ET)[A-Z]{3}$/.test(name) ? undefined : builtIn(name)) ?? { name }
    );
  }
  const found = new Map<string, Zone>();
  return (name) => {
    const zone = found.get(name) ?? find(name);
    found.set(name, zone);
    return zone;
  };
}
