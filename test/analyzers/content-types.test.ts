import { burn } from "@kenjiuno/msgreader/lib/Burner.js";
import { TypeEnum } from "@kenjiuno/msgreader/lib/Reader.js";
import { describe, expect, test } from "@jest/globals";
import { zipSync } from "fflate";
import sharp from "sharp";
import { contentTypeOf } from "../../src/analyzers/content-types.ts";
import { composed, msgOf, tnefOf } from "../support/mail.ts";
import { pdfOf } from "../support/pages.ts";
import { inputFor } from "../support/reading.ts";

const readAs = async (name, bytes) => (await inputFor(name, await bytes)).mime;
const white = () => sharp({ create: { width: 200, height: 200, channels: 3, background: "white" } });
const zipOf = (files) =>
  zipSync(Object.fromEntries(files.map(([name, text]) => [name, [Uint8Array.from(Buffer.from(text)), { level: 0 }]])));

/** Some programs write the list of parts last, far past the start of the file. */
const officeZip = (part, name) =>
  zipOf([
    [part, "x".repeat(20_000)],
    [
      "[Content_Types].xml",
      `<Types><Override PartName="/${part}" ContentType="${contentTypeOf(name)}.main+xml"/></Types>`,
    ],
  ]);

const compound = (name) =>
  burn([
    { name: "Root Entry", type: TypeEnum.ROOT, length: 0, children: [1] },
    { name, type: TypeEnum.DOCUMENT, length: 20_000, binaryProvider: () => Buffer.alloc(20_000) },
  ]);

describe("a file's content type", () => {
  test.each([
    ["DSC_0001.NEF", "image/x-nikon-nef"],
    ["a.cr2", "image/x-canon-cr2"],
    ["a.cr3", "image/x-canon-cr3"],
    ["a.arw", "image/x-sony-arw"],
    ["a.dng", "image/x-adobe-dng"],
    ["a.tgz", "application/gzip"],
    ["a.mbox", "application/mbox"],
  ])("for %s is %s", (name, type) => {
    expect(contentTypeOf(name)).toBe(type);
  });
});

describe("a file with no extension, or with the wrong one", () => {
  test.each([
    ["a.pdf", () => pdfOf([{}])],
    ["a.png", () => white().png().toBuffer()],
    ["a.tif", () => white().tiff({ compression: "none" }).toBuffer()],
    ["a.docx", () => officeZip("word/document.xml", "a.docx")],
    ["a.xlsx", () => officeZip("xl/workbook.xml", "a.xlsx")],
    ["a.epub", () => zipOf([["mimetype", "application/epub+zip"]])],
    ["a.doc", () => compound("WordDocument")],
    ["a.xls", () => compound("Workbook")],
    ["a.msg", () => msgOf({})],
    ["a.tnef", () => tnefOf("{\\rtf1 Hello}", [])],
    ["a.eml", () => composed({ text: "Hello" })],
    ["a.mbox", () => "From ines@example.org Tue Mar  5 09:30:00 2024\nSubject: Fees\n\nHello"],
    ["a.html", () => "<!DOCTYPE html>\n<title>Not found</title>"],
    ["a.svg", () => '<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>'],
    ["a.ics", () => "BEGIN:VCALENDAR\r\nEND:VCALENDAR"],
  ])("is read as its bytes say, like %s", async (name, make) => {
    const type = contentTypeOf(name);
    expect([await readAs("download", make()), await readAs("download.jpg", make())]).toEqual([type, type]);
  });

  test("is read as a .doc when it is one that was renamed .docx", async () => {
    expect(await readAs("a.docx", compound("WordDocument"))).toBe("application/msword");
  });

  test.each([
    ["server.ts", "export const port = 3000;"],
    ["songs.m3u", "#EXTM3U\nfirst.mp3"],
  ])("is read as text when it is, though %s names a recording", async (name, text) => {
    expect(await readAs(name, text)).toBe("text/plain");
  });
});

describe("a file is read as its name says", () => {
  test.each([
    ["a.pkpass", () => zipOf([["pass.json", "{}"]])],
    ["locked.docx", () => compound("EncryptedPackage")],
    ["a.nef", () => white().tiff().toBuffer()],
    ["a.txt", () => "BMW and MZ are makes of motorcycle"],
    ["memo", () => "From: Ines\nTo: all staff\nSubject: Fees\n\nThey are due."],
    ["NOTES", () => "Such a file starts with %PDF-1.7 and a comment."],
    ["served.pdf", () => "Warning: headers already sent\n%PDF-1.4\n1 0 obj"],
    ["empty.pdf", () => ""],
  ])("when the bytes of %s do not plainly say otherwise", async (name, make) => {
    expect(await readAs(name, make())).toBe(contentTypeOf(name));
  });
});
