// English sentences, made from a small grammar. They mean nothing, but have the words, capitals and figures of letters.
import { between, pick, type Random, several } from "./random.ts";

const WORDS: Record<string, string> = {
  person: `tenant surveyor council treasurer engineer neighbour landlord committee physician driver auditor teacher
    gardener inspector clerk supplier architect witness manager plumber librarian pharmacist secretary carpenter
    insurer farmer pilot solicitor nurse baker jeweller magistrate volunteer apprentice electrician owner buyer`,
  thing: `invoice boiler contract roof estimate ledger bicycle window permit receipt garden bridge parcel schedule
    policy mortgage kitchen engine report timetable fence deposit warranty drawing cellar prescription ticket budget
    chimney orchard manuscript survey pension licence furnace staircase refund shipment vaccine journal quarry
    gutter cabinet lantern freezer workshop balcony vehicle passport agreement balance mixture exhibit puzzle
    harvest uniform pavement telescope certificate dividend notice sample tunnel carpet ladder voucher archive`,
  did: `examined repaired approved measured delivered questioned replaced signed returned described ordered painted
    cancelled reviewed borrowed weighed insured rejected collected copied mentioned valued moved checked finished
    purchased photographed organized requested adjusted emptied forwarded renewed praised sealed fixed justified`,
  do: `inspect renew collect explain submit replace confirm store publish compare protect return sign clean extend
    discuss measure deliver amend verify remove keep borrow supply arrange examine accept query forward`,
  such: `annual broken northern modest revised wooden urgent final narrow private heavy original temporary quiet
    second damaged monthly foreign careful public yellow ancient spare complete unusual frozen expensive joint
    previous square faulty handsome local missing proper shallow bright equal extra vacant written useful`,
  how: `quickly finally quietly already gladly twice properly recently carefully partly promptly seldom nearly duly`,
  near: `beside behind near under above beyond without before after against with inside`,
  although: `although because while unless since when until whereas once if`,
  must: `must should will may could would might cannot`,
  place: `Lisbon Glasgow Toronto Nairobi Oslo Dublin Quebec Zurich Madrid Kyoto Vienna Sydney Bristol Geneva Warsaw`,
  month: `January February March April May June July August September October November December`,
};
const CHOICES = new Map(Object.entries(WORDS).map(([kind, words]) => [kind, words.split(/\s+/)]));

const SENTENCES = [
  "The {person} {how} {did} the {such} {thing} {near} the {thing}.",
  "In {month} our {person} {did} every {thing}, {although} the {thing} was still {such}.",
  "Please {do} the {such} {thing} by {day} {month}, and {do} its {thing} as well.",
  "We {must} {do} this {thing} {although} your {person} has {did} the {such} {thing}.",
  "Their {person} from {place} {did} one {such} {thing} for {amount} pounds.",
  "It is not clear who {did} the {thing}, but some {person} in {place} {must} {do} it.",
  "Has the {person} {did} that {such} {thing}, or {must} they {do} another?",
  "Each {thing} that was {did} {near} the {such} {thing} now belongs to the {person}.",
  "She wrote that his {thing} had been {how} {did}; the {person} {did} the rest.",
  "There were {day} reasons to {do} the {thing}, of which the most {such} came from {place}.",
];

export const sentence = (random: Random) =>
  pick(random, SENTENCES).replace(/\{(\w+)\}/g, (_, kind: string) => {
    const words = CHOICES.get(kind);
    return words ? pick(random, words) : String(between(random, 2, kind === "day" ? 28 : 9999));
  });

export const title = (random: Random) => sentence(random).split(/\W+/, 5).join(" ");

/** Each has about 70 words. */
export const paragraphs = (random: Random, count: number) =>
  several(count, () => several(between(random, 3, 7), () => sentence(random)).join(" "));

/** A full page of wrapped paragraphs. */
export function pageOfLines(random: Random, count: number, columns: number): string[] {
  const line = new RegExp(`\\S.{0,${columns - 1}}(?= |$)`, "g");
  const lines = paragraphs(random, count).flatMap((paragraph) => [...(paragraph.match(line) ?? []), ""]);
  return lines.slice(0, count);
}

/** The share of the printed words that were read, each as often as it was printed. */
export function recall(printed: string, read: string): number {
  const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  const left = new Map<string, number>();
  for (const word of wordsOf(read)) left.set(word, (left.get(word) ?? 0) + 1);
  const found = wordsOf(printed).filter((word) => {
    const count = left.get(word) ?? 0;
    left.set(word, count - 1);
    return count > 0;
  });
  return found.length / wordsOf(printed).length;
}
