import type { Section } from "../catalog/text.ts";
import type { Analyzer, Input, Text } from "./analyzer.ts";
import { decodeMarkup } from "./charsets.ts";
import { htmlToText } from "./html.ts";
import { MB } from "./limits.ts";
import { metadata } from "./metadata.ts";
import { outline } from "./outline.ts";
import { asLines } from "./records.ts";
import { withZip, type Zip } from "./zip.ts";
import { type Element, elementsOf, linkedPart, optionalElements } from "./zipped-xml.ts";

const named = (elements: Element[], wanted: string) => elements.filter(({ name }) => name.toLowerCase() === wanted);

/** The list also holds the fonts that a publisher obfuscated. They are not chapters, so they lock nothing. */
async function encryptedParts(zip: Zip): Promise<Set<string>> {
  const references = named(await optionalElements(zip, "META-INF/encryption.xml"), "cipherreference");
  return new Set(references.map(({ attributes }) => linkedPart(zip, "", attributes.URI ?? "").toLowerCase()));
}

async function openBook(zip: Zip) {
  const [root] = named(await optionalElements(zip, "META-INF/container.xml"), "rootfile");
  const path = root?.attributes["full-path"];
  if (!path) throw new Error("The file is a zip, but holds no book.");
  const elements = await elementsOf(await zip.bytes(linkedPart(zip, "", path)));
  const encrypted = await encryptedParts(zip);

  const items = named(elements, "item").map(({ attributes: { id, href = "", properties = "", ...others } }) => {
    const part = linkedPart(zip, path, href);
    return { id, part, properties, type: others["media-type"] ?? "", locked: encrypted.has(part.toLowerCase()) };
  });
  const byId = new Map(items.map((item) => [item.id, item]));
  const chapters = [
    ...new Set(named(elements, "itemref").flatMap(({ attributes }) => byId.get(attributes.idref) ?? [])),
  ];
  const tables = items.filter(({ type, properties }) => /dtbncx/.test(type) || /\bnav\b/.test(properties));

  const all = (name: string) => named(elements, name).flatMap(({ text }) => text || []);
  const published = named(elements, "date").find(({ attributes }) => attributes["opf:event"] === "publication");
  const details = {
    title: all("title")[0],
    creators: all("creator"),
    publisher: all("publisher")[0],
    date: published?.text ?? all("date")[0],
    language: all("language")[0],
    subjects: all("subject"),
  };
  return { details, chapters, tables: tables.filter(({ locked }) => !locked) };
}

/** What the table of contents calls each part. EPUB 2 puts a label before its target, and EPUB 3 inside a link. */
async function chapterNames(zip: Zip, tables: { part: string }[]): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  for (const { part } of tables) {
    let label = "";
    for (const { name, attributes, text } of await optionalElements(zip, part)) {
      if (name === "pageList" || attributes["epub:type"] === "page-list") break;
      if (name === "navLabel" || name === "a") label = text;
      const link = name === "content" ? attributes.src : name === "a" && attributes.href;
      const target = link && linkedPart(zip, part, link);
      if (target && label && !names.has(target)) names.set(target, label);
    }
  }
  return names;
}

const book = ({ path }: Input) =>
  withZip(path, async (zip) => {
    const { details, chapters } = await openBook(zip);
    const missing = chapters.filter(({ part }) => !zip.has(part)).map(({ part }) => part);
    return {
      ...details,
      chapters: chapters.map(({ part }) => part),
      ...(chapters.some(({ locked }) => locked) && { drm: true }),
      ...(missing.length > 0 && { missing_chapters: missing }),
    };
  });

const text = ({ path }: Input): Promise<Text> =>
  withZip(path, async (zip) => {
    const { details, chapters, tables } = await openBook(zip);
    const names = await chapterNames(zip, tables);
    const sections: Section[] = [{ text: asLines(details) }];
    for (const { part, type, locked } of chapters) {
      if (locked || type.startsWith("image/") || !zip.has(part)) continue;
      // A reader never shows a chapter's <title>, which mostly repeats the book's.
      const text = await htmlToText(decodeMarkup(await zip.bytes(part)), { without: ["title"] });
      sections.push({ label: names.get(part), text: text.replace(/\n{2,}/g, "\n") });
    }
    return { sections };
  });

export const epub: Analyzer = {
  name: "Epub",
  claims: (mime) => mime === "application/epub+zip",
  steps: [
    metadata,
    { name: "book", quickBelow: 50 * MB, read: book },
    { name: "text", quickBelow: MB, read: text },
    outline,
  ],
};
