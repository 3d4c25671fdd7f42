import type { Section } from "../../catalog/text.ts";
import type { Zip } from "../zip.ts";
import { optionalElements } from "../zipped-xml.ts";
import { type Dialect, readProse, rolesByName } from "./prose.ts";
import { type Block, documentSections, slideSection } from "./stories.ts";

const ROLES = rolesByName(
  // The text of a tracked deletion is moved into `tracked-changes`.
  ["tracked-changes note-citation ruby-text page-number sender-initials binary-data script", "unseen"],
  ["p h footer-decl header-decl", "flowing paragraph"],
  ["table-cell covered-table-cell", "cell"],
  ["table-row", "row"],
  ["s", { character: " " }],
  ["tab", { character: "\t" }],
  ["line-break", { character: "\n" }],
  ["annotation", { story: "Comments" }],
  ["notes", { story: "Notes" }],
  ["page", { story: "Slide" }],
);

const dialect: Dialect = (name, attributes, prefixed) => {
  // A picture's title and a comment's author and date. `text:title` and `text:date` are fields that the page shows.
  if (/^(svg|dc|meta):/.test(prefixed)) return "unseen";
  if (name === "note") return { story: attributes["text:note-class"] === "endnote" ? "Endnotes" : "Footnotes" };
  if (attributes["presentation:class"] === "title") return { story: "Title" };
  return ROLES.get(name);
};

function slideSections(blocks: Block[]): Section[] {
  const sections: Section[] = [];
  const slide: Block[] = [];
  for (const block of blocks) {
    slide.push(block);
    if (block.story === "Slide") sections.push(slideSection(slide.splice(0), sections.length + 1));
  }
  return [...sections, ...slide.map(({ text }) => ({ label: "Headers and footers", text }))];
}

export async function readOpenDocument(zip: Zip): Promise<Section[]> {
  const manifest = await optionalElements(zip, "META-INF/manifest.xml");
  if (manifest.some(({ name }) => name === "encryption-data")) throw new Error("The file needs a password to open.");
  const blocks = await readProse(await zip.bytes("content.xml"), dialect);
  if (blocks.some(({ story }) => story === "Slide")) return slideSections(blocks);
  // The only paragraphs among the styles are those of the master pages.
  const margins = zip.has("styles.xml")
    ? await readProse(await zip.bytes("styles.xml"), dialect, "Headers and footers")
    : [];
  return documentSections([...blocks, ...margins]);
}
