import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "@jest/globals";
import { zipSync } from "fflate";
import tar from "tar-stream";
import { pdfOf, PROSE } from "../support/pages.ts";
import { read } from "../support/reading.ts";

const NOISE = Buffer.from(Array.from({ length: 4000 }, (_, at) => (at ** 2 + 7 * at) % 251));

const zipOf = (names) => Buffer.from(zipSync(Object.fromEntries(names.map((name) => [name, NOISE])), { level: 0 }));

function tarOf(names) {
  const pack = tar.pack();
  for (const name of names) pack.entry({ name }, name.endsWith("/") ? "" : NOISE);
  pack.finalize();
  return buffer(pack);
}

const namesIn = async (name, bytes) => (await read(name, bytes)).steps.listing.entries.map((entry) => entry.name);

describe("a file of no known kind", () => {
  test("is read as text when it looks printable", async () => {
    const found = await read("NOTES", "Tide tables for March");
    expect(found).toMatchObject({ analyzer: "Fallback", text: "Tide tables for March" });
    expect(found.steps.format).toEqual({ size: 21, format: "text" });
  });

  test("gives its size and no text when it does not", async () => {
    expect(await read("blob.bin", NOISE)).toMatchObject({ text: "", steps: { format: { format: "unknown" } } });
  });
});

describe("an archive", () => {
  const NAMES = ["docs/", "docs/Ölfässer.txt", "docs/._Ölfässer.txt", `docs/${"長".repeat(60)}.txt`];

  test.each([
    ["files.zip", () => zipOf(NAMES)],
    ["files.cbz", () => zipOf(NAMES)],
    ["files.tar", () => tarOf(NAMES)],
    ["files.tgz", async () => gzipSync(await tarOf(NAMES))],
    ["files", async () => gzipSync(await tarOf(NAMES))],
  ])("named %s lists its files, without folders or Mac debris", async (name, make) => {
    expect(await namesIn(name, await make())).toEqual([NAMES[1], NAMES[3]]);
  });

  test("from a Mac lists names that it wrote in UTF-8 without saying so", async () => {
    const zip = zipOf(["Ölfässer.txt".normalize("NFD")]);
    zip.writeUInt16LE(0, zip.indexOf("PK\x01\x02") + 8);
    expect(await namesIn("files.zip", zip)).toEqual(["Ölfässer.txt"]);
  });

  test("from Windows lists names that it wrote in the DOS code page", async () => {
    const zip = Buffer.from(zipOf(["Gr##e.txt"]).toString("latin1").replaceAll("Gr##e", "Gr\x81\xe1e"), "latin1");
    expect(await namesIn("files.zip", zip)).toEqual(["Grüße.txt"]);
  });

  test("that is a gzip of a document has the document as its child", async () => {
    const pdf = await pdfOf([{ typed: PROSE }]);
    const { text, steps } = await read("fees.pdf.gz", gzipSync(pdf));
    expect([text, steps.children]).toMatchObject(["", [{ name: "content.pdf", bytes: pdf }]]);
  });

  test("that is a gzip of text gives the text and no listing", async () => {
    const found = await read("notes.txt.gz", gzipSync("Crème brûlée"));
    expect(found).toMatchObject({ text: "Crème brûlée", steps: { listing: null, children: [] } });
  });

  test.each([
    ["files.zip", () => zipOf(NAMES)],
    ["files.tar", () => tarOf(NAMES)],
    ["files.tgz", async () => gzipSync(await tarOf(NAMES), { level: 0 })],
  ])("named %s says when it is cut short", async (name, make) => {
    expect((await read(name, (await make()).subarray(0, 6000))).errors.listing).toContain("cut short");
  });
});
