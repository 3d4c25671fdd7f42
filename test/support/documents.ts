// Documents, written out as small as their formats allow.
import CFB from "cfb";
import { strToU8, zipSync } from "fflate";

export const zipOf = (parts) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.keys(parts).map((name) => [name, typeof parts[name] === "string" ? strToU8(parts[name]) : parts[name]]),
      ),
    ),
  );

export const escaped = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Each link is `[kind, target]`, and gets the id `r0`, `r1` and so on. */
export function relationships(...links) {
  const type = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const listed = links.map(
    ([kind, target], index) => `<Relationship Id="r${index}" Type="${type}/${kind}" Target="${target}"/>`,
  );
  return `<Relationships>${listed.join("")}</Relationships>`;
}

export const run = (text) => `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (text) => `<w:p>${run(text)}</w:p>`;

/** Each other part is `[kind of relationship, content]`. */
export const docxOf = (body, ...others) =>
  zipOf({
    "_rels/.rels": relationships(["officeDocument", "word/document.xml"]),
    "word/document.xml": `<?xml version="1.0"?><w:document><w:body>${body}</w:body></w:document>`,
    "word/_rels/document.xml.rels": relationships(...others.map(([kind], index) => [kind, `part${index}.xml`])),
    ...Object.fromEntries(others.map(([, content], index) => [`word/part${index}.xml`, content])),
  });

export const openDocumentOf = (kind, body, others = {}) =>
  zipOf({
    mimetype: `application/vnd.oasis.opendocument.${kind}`,
    "content.xml": `<office:document-content><office:body>${body}</office:body></office:document-content>`,
    ...others,
  });

export function compoundFileOf(streams) {
  const file = CFB.utils.cfb_new();
  for (const [name, content] of Object.entries(streams)) CFB.utils.cfb_add(file, `/${name}`, content);
  return Buffer.from(CFB.write(file, { type: "buffer" }));
}

const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const LENGTH_AT = { body: 0x4c, footnotes: 0x50, headers: 0x54, comments: 0x5c, endnotes: 0x60, boxes: 0x64 };

/** A page of formatting. `sized` puts a list of properties behind its length. */
function formattingPage(bounds, lists, entrySize, sized) {
  const page = Buffer.alloc(512);
  words(...bounds).copy(page);
  page[511] = lists.length;
  lists.forEach((list, index) => {
    if (!list) return;
    page[4 * bounds.length + entrySize * index] = 170 + 5 * index;
    Buffer.from(sized(list)).copy(page, 340 + 10 * index);
  });
  return page;
}

/** A Word 97 file. Each piece is `{ text, story?, oneByte?, character?, paragraph? }`, the last two as property bytes. */
export function docOf(pieces, { flags = 0 } = {}) {
  const header = Buffer.alloc(1024);
  header.writeUInt32LE(0x00c1a5ec);
  header.writeUInt16LE(flags, 0x0a);
  const texts = pieces.map(({ text, oneByte }) => Buffer.from(text, oneByte ? "latin1" : "utf16le"));
  const [positions, bounds] = [[0], [2048]];
  pieces.forEach(({ text, story = "body" }, index) => {
    header.writeUInt32LE(header.readUInt32LE(LENGTH_AT[story]) + text.length, LENGTH_AT[story]);
    positions.push(positions[index] + text.length);
    bounds.push(bounds[index] + texts[index].length);
  });
  const places = pieces.flatMap(({ oneByte }, index) => [
    Buffer.alloc(2),
    words(oneByte ? 2 * bounds[index] + 0x40000000 : bounds[index]),
    Buffer.alloc(2),
  ]);
  const lists = (kind) => pieces.map((piece) => piece[kind]);
  const characters = formattingPage(bounds, lists("character"), 1, (list) => [list.length, ...list]);
  const paragraphs = formattingPage(bounds, lists("paragraph"), 13, (list) => [(list.length + 3) / 2, 0, 0, ...list]);

  words(0, 12, 12, 12).copy(header, 0xfa);
  header.writeUInt32LE(24, 0x1a2);
  const indexes = [2, 3].map((page) => words(bounds[0], bounds.at(-1), page));
  const pieceTable = [Buffer.of(2), words(12 * pieces.length + 4, ...positions), ...places];
  return compoundFileOf({
    WordDocument: Buffer.concat([header, characters, paragraphs, ...texts]),
    "0Table": Buffer.concat([...indexes, ...pieceTable]),
  });
}
