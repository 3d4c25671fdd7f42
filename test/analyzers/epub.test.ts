import { randomBytes } from "node:crypto";
import { describe, expect, test } from "@jest/globals";
import { zipOf } from "../support/documents.ts";
import { read } from "../support/reading.ts";

const chapter = (body) => `<?xml version="1.0"?><html><head><title>The Pier</title></head><body>${body}</body></html>`;
const NAV =
  '<nav><ol><li><a href="text/z.xhtml#top"><span>Ebb</span></a></li><li><a href="text/m%C3%A5%20ne.xhtml">Flood</a></li></ol></nav>';
const NCX =
  '<navMap><navPoint><navLabel><text>Low water</text></navLabel><content src="text/z.xhtml"/></navPoint></navMap>';

const PARTS = {
  mimetype: "application/epub+zip",
  "META-INF/container.xml": '<container><rootfile full-path="book/content.opf"/></container>',
  "book/content.opf": `<opf:package><opf:metadata><dc:title>The Pier</dc:title><dc:title>A novel</dc:title>
    <dc:creator>Ada Marsh</dc:creator><dc:creator>Bo Ek</dc:creator><dc:publisher>Quay &amp; Co</dc:publisher>
    <dc:date opf:event="modification">2024-01-01</dc:date><dc:date opf:event="publication">1998-05-02</dc:date>
    <dc:language>en</dc:language><dc:subject>Harbours</dc:subject></opf:metadata>
    <opf:item id="two" href="text/m%C3%A5%20ne.xhtml" media-type="application/xhtml+xml"/>
    <opf:item id="one" href="text/z.xhtml" media-type="application/xhtml+xml"/>
    <opf:item id="nav" href="nav.xhtml" properties="nav"/><opf:item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>
    <opf:spine><opf:itemref idref="one"/><opf:itemref idref="two"/></opf:spine></opf:package>`,
  "book/text/må ne.xhtml": chapter("<p>It came back.</p>"),
  "book/text/z.xhtml": chapter("<h1>Ebb</h1><p>The tide\n went <i>out</i>.</p><p>Gulls&nbsp;waited.</p>"),
};
const DETAILS =
  "Title: The Pier\nCreators: Ada Marsh; Bo Ek\nPublisher: Quay & Co\nDate: 1998-05-02\nLanguage: en\nSubjects: Harbours";
const CHAPTERS = "Ebb\nThe tide went out.\nGulls waited.\n\nIt came back.";

const readBook = (parts = {}) =>
  read("pier.epub", zipOf({ ...PARTS, ...parts }), { only: ["book", "text", "outline"] });
const encryption = (algorithm, ...parts) => ({
  "META-INF/encryption.xml": parts
    .map((part) => `<enc:EncryptionMethod Algorithm="${algorithm}"/><enc:CipherReference URI="${encodeURI(part)}"/>`)
    .join(""),
  ...Object.fromEntries(parts.map((part) => [part, randomBytes(500)])),
});

describe("an EPUB", () => {
  test("records its details, and gives them before its chapters in reading order", async () => {
    const { analyzer, steps, text } = await readBook();
    expect(analyzer).toBe("Epub");
    expect(steps.book).toEqual({
      ...{ title: "The Pier", creators: ["Ada Marsh", "Bo Ek"], publisher: "Quay & Co", date: "1998-05-02" },
      ...{ language: "en", subjects: ["Harbours"], chapters: ["book/text/z.xhtml", "book/text/må ne.xhtml"] },
    });
    expect(text).toBe(`${DETAILS}\n\n${CHAPTERS}`);
  });

  test.each([
    ["EPUB 3", { "book/nav.xhtml": NAV }, ["Ebb", "Flood"]],
    ["EPUB 2", { "book/toc.ncx": NCX }, ["Low water"]],
  ])("names its chapters from the table of contents of %s", async (_, parts, names) => {
    expect((await readBook(parts)).steps.outline.map(({ name }) => name)).toEqual(names);
  });

  test("with DRM is cataloged by its details alone", async () => {
    const parts = ["book/text/z.xhtml", "book/text/må ne.xhtml", "book/toc.ncx"];
    const { steps, text, errors } = await readBook(encryption("http://www.w3.org/2001/04/xmlenc#aes128-cbc", ...parts));
    expect([text, steps.book.drm, errors]).toEqual([DETAILS, true, {}]);
  });

  test("with an obfuscated font has no DRM", async () => {
    const { steps, text } = await readBook(encryption("http://www.idpf.org/2008/embedding", "book/serif.otf"));
    expect([text, steps.book.drm]).toEqual([`${DETAILS}\n\n${CHAPTERS}`, undefined]);
  });

  test("that lacks a chapter names it, and gives the others", async () => {
    const { "book/text/z.xhtml": _, ...parts } = PARTS;
    const { steps, text } = await read("sample.epub", zipOf(parts), { only: ["book", "text"] });
    expect([steps.book.missing_chapters, text]).toEqual([["book/text/z.xhtml"], `${DETAILS}\n\nIt came back.`]);
  });

  test.each([
    ["is empty", Buffer.alloc(0)],
    ["cut short", zipOf(PARTS).subarray(0, 500)],
    ["holds no book", zipOf({ "notes.txt": "hello" })],
  ])("that cannot be read says why: %s", async (cause, bytes) => {
    expect((await read("bad.epub", bytes, { only: ["book"] })).errors.book).toContain(cause);
  });
});
