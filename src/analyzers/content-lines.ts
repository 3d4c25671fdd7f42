// Calendars and contact cards share one syntax. ical.js reads it, but not the older one that phones still write,
// and gives up on a whole file at one bad line. So lines are brought up to date and handed to it one at a time.
import { readFile } from "node:fs/promises";
import { getBOMEncoding } from "@exodus/bytes/encoding.js";
import ICAL from "ical.js";
import { decode as decodeQuotedPrintable } from "libqp";
import type { Input } from "./analyzer.ts";
import { decodeDeclared } from "./charsets.ts";
import { decode } from "./decoding.ts";
import { requireWithin } from "./limits.ts";

/** A property and a component, laid out as jCal and jCard have them. */
export type Property = [
  name: string,
  parameters: Record<string, string | string[]>,
  type: string,
  ...values: unknown[],
];
export type Component = [name: string, properties: Property[], components: Component[]];
export type Design = typeof ICAL.design.icalendar;

const HEAD = /^[\w.-]+(?:;(?:"[^"]*"|[^":])*)?:/;
const QUOTED_PRINTABLE = /^[^:]*[;=]QUOTED-PRINTABLE/i;
const BASE64 = /;(ENCODING=)?(B|BASE64)[;:]/i;
const BINARY = /^([\w-]+\.)?(PHOTO|LOGO|SOUND|KEY|ATTACH|IMAGE|X-MS-CARDPICTURE)[;:]/i;

/** Files that were joined together may lack a line end between them, and each may have a byte order mark. */
const SEAM = /(?<=END:V[A-Z]{4,8})(?=(?:\xef\xbb\xbf)?BEGIN:V)|\xef\xbb\xbf(?=BEGIN:V)/g;
const BOUNDARY = /^\s*(BEGIN|END):V\w+\s*$/i;

/** Lines are unfolded as bytes, because many programs fold in the middle of a character. */
function* unfolded(bytes: Buffer): Generator<string> {
  const source = (getBOMEncoding(bytes) ? Buffer.from(decode(bytes)) : bytes).toString("latin1");
  let [pieces, quoted]: [string[], boolean] = [[], false];
  for (const line of source.replace(SEAM, "\n").split(/\r{0,2}\n|\r/)) {
    const continues = !BOUNDARY.test(line);
    if (continues && quoted && pieces.at(-1)?.trimEnd().endsWith("=")) pieces.push("\n", line);
    else if (continues && /^[ \t]/.test(line)) pieces.push(line.slice(1));
    else if (line) {
      yield pieces.join("");
      [pieces, quoted] = [[line.trimStart()], QUOTED_PRINTABLE.test(line)];
    }
  }
  yield pieces.join("");
}

/** Some programs do not escape the line ends in a description, which leaves lines that belong to no property. */
function* rejoined(lines: Iterable<string>): Generator<string> {
  let held = "";
  let isProse = false;
  for (const line of lines) {
    if (isProse && !/^[A-Z][A-Z\d-]+[;:]|^[\w.-]+(;\S|:(?!\/\/)\S)/.test(line)) held += `\\n${line}`;
    else {
      yield held;
      [held, isProse] = [line, /^(DESCRIPTION|NOTE|LOCATION)[;:]/i.test(line)];
    }
  }
  yield held;
}

/** A line as the present standards would have it. Pictures, keys and attachments give nothing. */
function modernized(written: string): { head: string; value: string } | undefined {
  // A zone such as GMT+02:00 needs quotes, and often lacks them.
  const line = written.replace(/^([\w-]+;TZID=)([^";]*:[^";]*)(?=:\d{8}T)/, '$1"$2"');
  const head = BINARY.test(line) ? undefined : HEAD.exec(line)?.[0];
  if (!head || BASE64.test(head)) return undefined;
  const raw = Buffer.from(line.slice(head.length), "latin1");
  const charset = /;CHARSET="?([\w-]+)/i.exec(head)?.[1];
  const value = decodeDeclared(QUOTED_PRINTABLE.test(head) ? decodeQuotedPrintable(raw) : raw, charset);
  return {
    // vCard 2.1 writes TEL;CELL for TEL;TYPE=CELL.
    head: decode(Buffer.from(head, "latin1")).replace(/"[^"]*"|;([\w-]+)(?=[;:])/g, (all, type) =>
      type ? `;TYPE=${String(type)}` : all,
    ),
    value: value.trim().replace(/\r\n?|\n/g, "\\n"),
  };
}

function parsed(head: string, value: string, design: Design): Property {
  try {
    // Exchange puts spaces in a rule's lists, and other programs end a rule with a semicolon.
    const cleaned = /^RRULE/i.test(head) && value.includes("=") ? value.replace(/ |;$/g, "") : value;
    return ICAL.parse.property(head + cleaned, design) as Property;
  } catch {
    return [head.replace(/[;:].*/s, "").toLowerCase(), {}, "unknown", value];
  }
}

/** Every component of a file, at any depth, in the order that they begin. */
export async function readComponents({ path, size }: Input, design: Design): Promise<Component[]> {
  if (size === 0) throw new Error("The file is empty.");
  requireWithin("bytes of text", size);
  const [all, open]: [Component[], Component[]] = [[], []];
  for (const line of rejoined(unfolded(await readFile(path)))) {
    const { head, value = "" } = modernized(line) ?? {};
    if (!head) continue;
    if (/^BEGIN:/i.test(head)) {
      const component: Component = [value.toLowerCase(), [], []];
      open.at(-1)?.[2].push(component);
      all.push(component);
      requireWithin("levels of nesting", open.push(component));
    } else if (/^END:/i.test(head)) open.splice(open.findLastIndex(([name]) => name === value.toLowerCase()));
    else open.at(-1)?.[1].push(parsed(head, value, design));
  }
  if (open[0]) throw new Error(`The file is cut short: it has no END:${open[0][0].toUpperCase()}.`);
  return all;
}

export const propertiesOf = ([, properties]: Component, ...names: string[]): Property[] =>
  properties.filter(([name]) => names.includes(name));

/** A property's values, or the pieces of a structured one such as an address. ical.js unescapes only known text. */
export const piecesOf = ([, , type, ...values]: Property): string[] =>
  values
    .flat(2)
    .map((value) =>
      type === "text" ? String(value) : String(value).replace(/\\([\\;,:"])|\\n/gi, (_, kept?: string) => kept ?? "\n"),
    )
    .map((value) => value.trim());

export const textsOf = (component: Component, ...names: string[]): string[] =>
  propertiesOf(component, ...names)
    .flatMap(piecesOf)
    .filter(Boolean);

export const parameterOf = ([, parameters]: Property, name: string): string =>
  [parameters[name] ?? []].flat().join(",");
