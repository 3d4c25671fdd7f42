import { z } from "zod";
import type { TenantSettings } from "../catalog/tenants.ts";
import type { Analyzer, Input, Text } from "./analyzer.ts";
import { decode } from "./decoding.ts";
import { htmlToText } from "./html.ts";
import { MB } from "./limits.ts";
import { asLines, filled, joined } from "./records.ts";
import { withZip, type Zip } from "./zip.ts";

const KINDS = {
  boardingPass: "boarding pass",
  eventTicket: "event ticket",
  storeCard: "store card",
  coupon: "coupon",
  generic: "pass",
};
const PLACES = ["header", "primary", "secondary", "auxiliary", "additionalInfo", "back"];

interface Field {
  label: string;
  value: string;
}

// Wallet accepts a number for a string and ignores what it cannot use, so issuers never notice either.
const word = z.union([z.string(), z.number()]).transform(String).catch("");
const list = <T extends z.ZodType>(item: T) =>
  z
    .array(item.nullable().catch(null))
    .catch([])
    .transform((items) => items.filter((found) => found !== null));

const fieldList = list(z.object({ key: word, label: word, value: word, attributedValue: word, currencyCode: word }));
const barcode = z.object({ format: word, message: word, altText: word });
// What is not named here stays out, such as the token with which a pass fetches its updates.
const passFile = z.object({
  ...{ organizationName: word, description: word, logoText: word, serialNumber: word },
  ...{ relevantDate: word, expirationDate: word, voided: z.boolean().catch(false) },
  relevantDates: list(z.object({ date: word, startDate: word })),
  barcode: barcode.nullable().catch(null),
  barcodes: list(barcode),
  locations: list(z.object({ latitude: word, longitude: word, relevantText: word })),
});
const anyObject = z.record(z.string(), z.unknown());

/** Comments are matched so that what is inside them is not. */
const STRINGS = /\/\*[^]*?(?:\*\/|$)|\/\/.*|(?:"((?:[^"\\]|\\[^])*)"|\b(\w+))\s*=\s*"((?:[^"\\]|\\[^])*)"/g;

const unescaped = (text: string) =>
  text.replace(/\\(?:u([\da-f]{4})|([^]))/gi, (_, code?: string, character: string = "") =>
    code ? String.fromCharCode(parseInt(code, 16)) : ({ n: "\n", r: "", t: "\t" }[character] ?? character),
  );

/** The pass's strings in the first of the tenant's languages that it has, or else in English, or else in any. */
async function stringsOf(zip: Zip, { ocr_languages }: TenantSettings): Promise<Map<string, string>> {
  const files = zip.names.filter((name) => /\.lproj\/pass\.strings$/i.test(name)).sort();
  const languages = [...ocr_languages, "eng"].map(
    (code) => new Intl.Locale(/^[a-z]{3}/.exec(code)?.[0] ?? "en").language,
  );
  const [file] = [
    ...languages.flatMap((code) => files.filter((name) => new RegExp(`(^|/)${code}[._-]`).test(name))),
    ...files,
  ];
  const pairs = file ? [...decode(await zip.bytes(file)).matchAll(STRINGS)] : [];
  return new Map(
    pairs.flatMap(([, quoted, bare = "", value]) =>
      value === undefined ? [] : [[unescaped(quoted ?? bare), unescaped(value)]],
    ),
  );
}

async function jsonOf(zip: Zip): Promise<Record<string, unknown>> {
  const part = zip.names.find((name) => /(^|\/)pass\.json$/i.test(name));
  if (!part) throw new Error("The file is a zip, but holds no pass.json.");
  const source = decode(await zip.bytes(part));
  // Wallet allows trailing commas and comments.
  const { default: JSON5 } = await import("json5");
  try {
    return anyObject.parse(JSON5.parse(source));
  } catch (cause) {
    throw new Error("The pass is damaged: its pass.json is not a JSON object.", { cause });
  }
}

/** Newer tickets may have no fields, and only tags from which Wallet draws them, such as `venueName` and `seats`. */
function tagsIn(value: unknown, name = ""): Field[] {
  if (Array.isArray(value)) return value.flatMap((item) => tagsIn(item, name));
  if (value instanceof Object) {
    return Object.entries(value).flatMap(([key, inner]) => tagsIn(inner, key === "date" ? name : key));
  }
  const label = name.replace(/Info$/, "").replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const text = word.parse(value);
  return text && !/^PK[A-Z]\w+Type/.test(text) ? [{ label, value: text }] : [];
}

const pass = ({ path, settings }: Input) =>
  withZip(path, async (zip) => {
    const [json, strings] = [await jsonOf(zip), await stringsOf(zip, settings)];
    const local = (text: string) => (strings.get(text) ?? text).trim();
    const file = passFile.parse(json);
    const [style = "", kind] = Object.entries(KINDS).find(([name]) => json[name]) ?? [];
    const layout = anyObject.catch({}).parse(json[style]);

    const fields: Field[] = [];
    for (const field of PLACES.flatMap((place) => fieldList.parse(layout[`${place}Fields`]))) {
      const label = local(field.label).replace(/:$/, "") || field.key;
      const value = local(field.value) || (await htmlToText(local(field.attributedValue)));
      if (value) fields.push({ label, value: joined(" ", [value, field.currencyCode]) });
    }
    const dates = file.relevantDates.map(({ date, startDate }) => date || startDate);
    const codes = file.barcodes.length > 0 ? file.barcodes : file.barcode ? [file.barcode] : [];
    return {
      ...filled({
        kind,
        organization: local(file.organizationName),
        description: local(file.description),
        logo_text: file.logoText !== file.organizationName && local(file.logoText),
        transit: word.parse(layout.transitType).replace("PKTransitType", "").toLowerCase(),
        serial_number: file.serialNumber,
        date: file.relevantDate || joined("; ", dates),
        expires: file.expirationDate,
        voided: file.voided,
        places: file.locations.map((place) =>
          joined(", ", [local(place.relevantText), place.latitude, place.longitude]),
        ),
      }),
      fields: fields.length > 0 ? fields : tagsIn(json.semantics),
      barcodes: codes.map(({ format, message, altText }) =>
        filled({ format: format.replace("PKBarcodeFormat", ""), message, text: local(altText) }),
      ),
    };
  });

function text({ results }: Input): Promise<Text> {
  const { fields, barcodes, ...details } = results.pass as Awaited<ReturnType<typeof pass>>;
  const codes = [...new Set(barcodes.flatMap(({ message, text }) => [message, text]))];
  const lines = [
    asLines(details),
    ...fields.map(({ label, value }) => joined(": ", [label, value])),
    asLines({ barcode: codes }),
  ];
  return Promise.resolve({ sections: [{ text: joined("\n", lines) }] });
}

export const pkpass: Analyzer = {
  name: "Pkpass",
  claims: (mime) => mime === "application/vnd.apple.pkpass",
  steps: [
    { name: "pass", quickBelow: 20 * MB, basis: ({ ocr_languages }) => ocr_languages, read: pass },
    { name: "text", after: ["pass"], quickBelow: Infinity, read: text },
  ],
};
