// Word and PowerPoint files since 2007: XML parts in a zip, which find one another through relationships.
import { posix } from "node:path";
import type { Section } from "../../catalog/text.ts";
import type { Zip } from "../zip.ts";
import { elementsOf, linkedPart, optionalElements } from "../zipped-xml.ts";
import { officeDialect } from "./office-dialect.ts";
import { readProse } from "./prose.ts";
import { type Block, documentSections, slideSection, type Story } from "./stories.ts";
import { readUnzipped } from "./unzipped.ts";

/** The parts that hold text, by the kind of relationship that leads to them. */
const STORIES = new Map<string, Story>([
  ["aFChunk", "Body"],
  ["diagramData", "Body"],
  ["chart", "Body"],
  ["footnotes", "Footnotes"],
  ["endnotes", "Endnotes"],
  ["comments", "Comments"],
  ["header", "Headers and footers"],
  ["footer", "Headers and footers"],
  ["notesSlide", "Notes"],
]);

async function relationshipsOf(zip: Zip, from: string) {
  const listed = await optionalElements(zip, posix.join(posix.dirname(from), "_rels", `${posix.basename(from)}.rels`));
  return listed.flatMap(({ attributes: { Id, Type, Target, TargetMode } }) =>
    Type && Target && TargetMode !== "External"
      ? [{ id: Id, kind: posix.basename(Type), part: linkedPart(zip, from, Target) }]
      : [],
  );
}

/** The text of a document or a slide, and of the parts that belong to it. */
async function blocksOf(zip: Zip, main: string): Promise<Block[]> {
  const found = [await readProse(await zip.bytes(main), officeDialect())];
  for (const { kind, part } of await relationshipsOf(zip, main)) {
    const story = STORIES.get(kind);
    if (!story || !zip.has(part)) continue;
    const bytes = await zip.bytes(part);
    // Report generators hand Word a chunk of HTML or RTF, for it to convert on opening.
    if (kind === "aFChunk") found.push((await readUnzipped(bytes)) ?? []);
    else found.push(await readProse(bytes, officeDialect(story), story));
  }
  return found.flat();
}

async function slideSections(zip: Zip, presentation: string, parts: Map<string | undefined, string>) {
  // Slides keep their file names when they are moved. Only this list has their order.
  const listed = (await elementsOf(await zip.bytes(presentation)))
    .filter(({ name }) => name === "sldId")
    .flatMap(({ attributes }) => Object.entries(attributes).filter(([name]) => name.endsWith(":id")))
    .flatMap(([, id]) => parts.get(id) ?? []);
  const sections = [];
  for (const [index, slide] of listed.entries()) sections.push(slideSection(await blocksOf(zip, slide), index + 1));
  return sections;
}

export async function readOfficeXml(zip: Zip): Promise<Section[]> {
  const main = (await relationshipsOf(zip, "")).find(({ kind }) => kind === "officeDocument")?.part;
  if (!main) throw new Error("The file is a zip, but holds no document.");
  const slides = (await relationshipsOf(zip, main)).filter(({ kind }) => kind === "slide");
  return slides.length > 0
    ? slideSections(zip, main, new Map(slides.map(({ id, part }) => [id, part])))
    : documentSections(await blocksOf(zip, main));
}
