import ICAL from "ical.js";
import type { Input } from "../analyzer.ts";
import {
  type Component,
  type Design,
  parameterOf,
  piecesOf,
  propertiesOf,
  type Property,
  readComponents,
  textsOf,
} from "../content-lines.ts";
import { filled, joined } from "../records.ts";

const { n, adr, org, nickname, categories } = ICAL.design.vcard.property as Record<string, unknown>;
const { text } = ICAL.design.vcard.value as Record<string, unknown>;
/** The versions disagree on the types of dates and numbers, so only names, addresses and lists are taken apart. */
const DESIGN: Design = { ...ICAL.design.vcard, property: { n, adr, org, nickname, categories }, value: { text } };

const UNTELLING_TYPE = /^(pref|internet|voice|quoted-printable|[78]bit|)$/;
const MESSAGING = [
  "impp",
  "x-socialprofile",
  "socialprofile",
  "x-skype",
  "x-jabber",
  "x-aim",
  "x-icq",
  "x-msn",
  "x-yahoo",
];
const RELATIONS = [
  "related",
  "x-abrelatednames",
  "x-spouse",
  "x-ms-spouse",
  "x-assistant",
  "x-ms-assistant",
  "x-manager",
  "x-ms-manager",
];

/** Apple gives a birthday with no year the year 1604. */
const asDate = (value: string) =>
  value.replace(/^(\d{4}|-)-?(\d\d)-?(\d\d)(T.*)?$/, "$1-$2-$3").replace(/^1604-/, "--");

function fullName(card: Component): string {
  const [, , , parts] = propertiesOf(card, "n")[0] ?? [];
  const [family, given, middle, prefix, suffix] = [(parts ?? []) as string | (string | string[])[]]
    .flat()
    .map((part) => [part].flat().join(" ").trim());
  return joined(" ", [prefix, given, middle, family, suffix]);
}

function contactOf(card: Component) {
  // Apple and Google name a value with an X-ABLabel in the same group, and wrap their stock names in _$!<…>!$_.
  const labels = new Map(
    propertiesOf(card, "x-ablabel").map((label) => [
      parameterOf(label, "group"),
      piecesOf(label)
        .join("")
        .replace(/^_\$!<|>!\$_$/g, ""),
    ]),
  );
  function kindOf(property: Property): string {
    const types = parameterOf(property, "type").toLowerCase().split(",");
    const group = parameterOf(property, "group");
    return (
      (group && labels.get(group)) ||
      joined(
        ", ",
        types.filter((type) => !UNTELLING_TYPE.test(type)),
      )
    );
  }
  const labelled = (names: string[], show = (value: string) => value) =>
    propertiesOf(card, ...names).flatMap((property) => {
      const value = show(joined(", ", piecesOf(property)).replace(/,?\n+|,, /g, ", "));
      return value ? joined(" ", [value, kindOf(property) && `(${kindOf(property)})`]) : [];
    });

  const [structured, name = structured] = [fullName(card), textsOf(card, "fn")[0]];
  const addresses = labelled(["adr"]);
  return filled({
    name,
    full_name: structured.split(" ").some((word) => !name.toLowerCase().includes(word.toLowerCase())) && structured,
    nicknames: textsOf(card, "nickname", "x-maidenname"),
    phonetic_name: joined(" ", textsOf(card, "x-phonetic-first-name", "x-phonetic-last-name")),
    organization: labelled(["org"]),
    title: textsOf(card, "title", "role"),
    phones: labelled(["tel"], (value) => value.replace(/^tel:/i, "")),
    emails: labelled(["email"], (value) => value.replace(/^mailto:/i, "")),
    addresses: addresses.length > 0 ? addresses : labelled(["label"]),
    links: labelled(["url"]),
    messaging: labelled(MESSAGING),
    birthday: textsOf(card, "bday").map(asDate)[0],
    anniversary: textsOf(card, "anniversary", "x-anniversary", "x-ms-anniversary").map(asDate)[0],
    dates: labelled(["x-abdate"], asDate),
    relations: labelled(RELATIONS),
    categories: textsOf(card, "categories"),
    note: textsOf(card, "note").join("\n"),
  });
}

export async function readCards(input: Input) {
  const cards = (await readComponents(input, DESIGN)).filter(([name]) => name === "vcard");
  if (cards.length === 0) throw new Error("The file holds no contact card: it has no BEGIN:VCARD.");
  return cards.map(contactOf);
}
