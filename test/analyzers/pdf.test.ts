import { PDFName, StandardFonts } from "@cantoo/pdf-lib";
import { describe, expect, test } from "@jest/globals";
import { pdfOf, pictureOfText, PROSE } from "../support/pages.ts";
import { read } from "../support/reading.ts";

const TEXT_STEPS = { only: ["info", "text", "ocr"] };
const words = (text) => text.split(/\s+/).join(" ");
const textOf = async (pdf) => words((await read("letter.pdf", await pdf, TEXT_STEPS)).text);
const LETTER = PROSE.join(" ");

describe("a typed PDF", () => {
  test("gives its properties, its text and where each page starts, with no OCR", async () => {
    const pdf = await pdfOf([{ typed: PROSE }, { typed: PROSE.toReversed() }], (document) => {
      document.setTitle("Hafengebühren");
      document.setAuthor("Ines Marsh");
    });
    const { analyzer, steps, errors, text } = await read("fees.pdf", pdf);
    expect({ analyzer, errors }).toEqual({ analyzer: "Pdf", errors: {} });
    expect(steps).toMatchObject({ info: { title: "Hafengebühren", pages: 2 }, metadata: { Author: "Ines Marsh" } });
    expect(steps.ocr).toEqual([]);
    expect(steps.outline).toEqual([
      { name: "Page 1", start: 0 },
      { name: "Page 2", start: text.lastIndexOf(PROSE[5]) },
    ]);
  });

  test("is read column by column, though it was drawn row by row", async () => {
    const [left, right] = [PROSE, PROSE.toReversed()];
    const pdf = pdfOf([{}], (document) => {
      for (const row of left.keys()) {
        document.getPage(0).drawText(left[row], { x: 40, y: 780 - 12 * row, size: 9 });
        document.getPage(0).drawText(right[row], { x: 320, y: 780 - 12 * row, size: 9 });
      }
    });
    expect(await textOf(pdf)).toBe([...left, ...right].join(" "));
  });

  test("gives the form fields that were filled in", async () => {
    const pdf = await pdfOf([{ typed: PROSE }], (document) => {
      const [form, page] = [document.getForm(), document.getPage(0)];
      form.createTextField("Skipper").addToPage(page, { y: 500 });
      form.getTextField("Skipper").setText("Ines Marsh");
      form.createTextField("Berth").addToPage(page, { y: 400 });
      form.createCheckBox("Insured").addToPage(page, { y: 300 });
      form.getCheckBox("Insured").check();
    });
    const { steps, text } = await read("form.pdf", pdf, TEXT_STEPS);
    expect(steps.info.fields).toEqual([
      { name: "Skipper", value: "Ines Marsh" },
      { name: "Insured", value: "checked" },
    ]);
    expect(text.match(/Ines Marsh|Insured: checked/g)).toEqual(["Ines Marsh", "Insured: checked"]);
  });

  test("has its first page drawn at both sizes", async () => {
    const settings = { thumbnail_width: 200, hires_size: 2000 };
    const { steps } = await read("fees.pdf", await pdfOf([{ typed: PROSE }]), { only: ["derived"], settings });
    expect(steps.derived).toMatchObject([{ width: 200 }, { height: 2000 }]);
  });

  test("is read when it is encrypted but opens without a password", async () => {
    const restrict = (document) => document.encrypt({ ownerPassword: "owner", permissions: { copying: false } });
    expect(await textOf(pdfOf([{ typed: PROSE }], restrict))).toBe(LETTER);
  });
});

describe("OCR of a PDF", () => {
  test("reads only the scanned pages, and keeps them in order with the typed ones", async () => {
    const scan = await pictureOfText(["The second page came from the scanner"], { height: 300 });
    const pdf = await pdfOf([{ typed: PROSE }, { scan }, { typed: PROSE }]);
    const { steps, text } = await read("mixed.pdf", pdf, TEXT_STEPS);
    expect(steps.ocr).toMatchObject([{ number: 2 }]);
    expect(words(text)).toBe(`${LETTER} The second page came from the scanner ${LETTER}`);
  });

  test("reads a picture of text on a typed page without repeating what is typed", async () => {
    const scan = await pictureOfText(["Received with thanks, 480 crowns"]);
    expect(await textOf(pdfOf([{ typed: PROSE, scan }]))).toBe(`${LETTER} Received with thanks, 480 crowns`);
  });

  test.each([90, 180, 270, 7])("reads a scan that is turned by %d degrees", async (turn) => {
    expect(await textOf(pdfOf([{ scan: await pictureOfText(PROSE, { turn, height: 520 }) }]))).toBe(LETTER);
  });

  test("reads small print", async () => {
    expect(await textOf(pdfOf([{ scan: await pictureOfText(PROSE, { size: 12 }) }]))).toContain(LETTER);
  });

  test("reads text whose glyphs map to private characters", async () => {
    expect(await textOf(mismapped((code) => 0xe000 + code))).toBe(LETTER);
  });
});

/** A page that shows the letter, in a font that tells a reader that each character is another. */
function mismapped(wrong) {
  const hex = (code, digits) => `<${code.toString(16).padStart(digits, "0")}>`;
  const pairs = Array.from({ length: 95 }, (_, index) => `${hex(index + 32, 2)} ${hex(wrong(index + 32), 4)}`);
  return pdfOf([{}], async (document) => {
    const font = await document.embedFont(StandardFonts.TimesRoman);
    document.getPage(0).drawText(PROSE.join("\n"), { x: 50, y: 780, size: 14, lineHeight: 18, font });
    await document.flush();
    const map = document.context.stream(`95 beginbfchar\n${pairs.join("\n")}\nendbfchar`);
    document.context.lookup(font.ref).set(PDFName.of("ToUnicode"), document.context.register(map));
  });
}

describe("a PDF that cannot be read", () => {
  test("says that it needs a password", async () => {
    const pdf = await pdfOf([{ typed: PROSE }], (document) => document.encrypt({ userPassword: "secret" }));
    expect((await read("locked.pdf", pdf)).errors.text).toBe("The PDF needs a password to open.");
  });

  test("says that it is cut short", async () => {
    const pdf = await pdfOf([{ typed: PROSE }]);
    expect((await read("half.pdf", pdf.subarray(0, 300))).errors.text).toContain("damaged or cut short");
  });
});
