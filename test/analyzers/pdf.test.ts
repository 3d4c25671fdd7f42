import { degrees, grayscale, PDFName, StandardFonts } from "@cantoo/pdf-lib";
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

  /** A page with each text at its place, from the top left. */
  const drawn = (...texts) =>
    pdfOf([{}], (document) => {
      for (const [x, y, text] of texts) document.getPage(0).drawText(text, { x, y: 800 - y, size: 9, lineHeight: 11 });
    });
  const linesOf = async (pdf) => (await read("page.pdf", await pdf, TEXT_STEPS)).text.split(/\n+/);

  test("is read from its title down the left column, then the right, then the foot of the page", async () => {
    const [left, right] = [PROSE.join("\n"), PROSE.toReversed().join("\n")];
    const pdf = drawn(
      [320, 40, right],
      [320, 140, left],
      [290, 300, "Foot"],
      [40, 40, "Abstract"],
      [40, 62, left],
      [40, 140, right],
      [260, 0, "Harbour news"],
    );
    expect(await textOf(pdf)).toBe(words(["Harbour news Abstract", left, right, right, left, "Foot"].join(" ")));
  });

  test("keeps the rows of a table together, wrapped cells and all", async () => {
    const rows = [
      ["Item", "Days", "Amount"],
      ["Winter mooring at the\nnorthern pier", "90", "1,350.00"],
      ["Crane", "2", "480.00"],
      ["Total", "92", "1,830.00"],
    ];
    const cells = rows.flatMap((row, y) => row.map((cell, x) => [40 + 200 * x, 30 * y, cell]));
    expect(await linesOf(drawn(...cells))).toEqual(rows.map((row) => row.join("\t").replace("\n", " ")));
  });

  test("keeps figures with their labels under a letter, and numbers with the items of a list", async () => {
    const letter = [...PROSE, ...PROSE].join("\n");
    const figures = drawn(
      [40, 0, letter],
      [40, 200, "Crane"],
      [480, 200, "480.00"],
      [40, 230, "Tug"],
      [480, 230, "95.00"],
    );
    expect((await linesOf(figures)).slice(-2)).toEqual(["Crane\t480.00", "Tug\t95.00"]);
    const list = drawn([40, 0, "1."], [90, 0, PROSE.join("\n")], [40, 100, "2."], [90, 100, PROSE.join("\n")]);
    expect(await textOf(list)).toBe(`1. ${LETTER} 2. ${LETTER}`);
  });

  test("keeps sentences whole beside line numbers", async () => {
    const lines = [...PROSE, ...PROSE].flatMap((line, n) => [
      [30, 24 * n, String(n + 1)],
      [90, 24 * n, line],
    ]);
    expect(await textOf(drawn(...lines))).toContain(`${LETTER} ${LETTER}`);
  });

  test("joins a word that was broken at the end of a line", async () => {
    const pdf = drawn([40, 0, "The skippers of the fleet & their crews paid the win-\nter fees to Marsh-\nOkafor"]);
    expect(await textOf(pdf)).toBe("The skippers of the fleet & their crews paid the winter fees to Marsh- Okafor");
  });

  test.each([90, 180])("is read when its page is turned by %d degrees", async (rotation) => {
    expect(await textOf(pdfOf([{ typed: PROSE, rotation }]))).toBe(LETTER);
  });

  test("of 700 pages gives every page under its number", async () => {
    const pages = Array.from({ length: 700 }, (_, index) => `Sheet ${index + 1}. ${PROSE[0]}`);
    const { sections } = await read("book.pdf", await pdfOf(pages.map((line) => ({ typed: [line] }))), TEXT_STEPS);
    expect(sections).toMatchObject(pages.map((text, index) => ({ page: index + 1, text })));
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

  test.each([
    ["on its side", (page) => page.setRotation(degrees(90)), [320, 226, 1500, 1060]],
    ["cropped", (page) => page.setCropBox(0, 0, 400, 400), [320, 320, 1500, 1500]],
    ["as long as a till roll", (page) => page.setSize(200, 2000), [320, 3200, 150, 1500]],
  ])("has previews in the shape of a page that is %s", async (_, shape, sizes) => {
    const bytes = await pdfOf([{ typed: PROSE }], (document) => shape(document.getPage(0)));
    const { steps } = await read("fees.pdf", bytes, { only: ["derived"] });
    expect(steps.derived.flatMap(({ width, height }) => [width, height])).toEqual(sizes);
  });

  test("has previews when its crop box lies beside its page", async () => {
    const bytes = await pdfOf([{ typed: PROSE }], (document) => document.getPage(0).setCropBox(900, 900, 100, 100));
    expect((await read("fees.pdf", bytes, { only: ["derived"] })).steps.derived).toHaveLength(2);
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

  const byFirstUse = [...new Set(LETTER)].map((letter) => letter.charCodeAt(0));

  test.each([
    ["private characters", (code) => 0xe000 + code],
    ["other letters", (code) => (code > 61 ? code - 29 : code)],
    ["their order of first use", (code) => 33 + byFirstUse.indexOf(code)],
    ["characters of the wrong byte order", (code) => code << 8],
  ])("reads text whose glyphs map to %s", async (_, wrong) => {
    expect(await textOf(mismapped(wrong))).toBe(LETTER);
  });

  test("reads text that was turned into outlines", async () => {
    const strokes = {
      ...{ H: "M0 0v20M0 10h13M13 0v20", E: "M13 1H0v18h13M0 10h11", L: "M0 0v19h13" },
      ...{ T: "M-1 1h16M7 0v20", F: "M13 1H0v19M0 10h11", " ": "M0 0" },
    };
    const pdf = pdfOf([{}], (document) => {
      for (const [at, letter] of Array.from("THE FLEET LEFT").entries()) {
        const pen = { borderWidth: 2.4, borderColor: grayscale(0) };
        document.getPage(0).drawSvgPath(strokes[letter], { x: 60 + 19 * at, y: 700, ...pen });
      }
    });
    expect(await textOf(pdf)).toBe("THE FLEET LEFT");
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

  test("says that it is empty", async () => {
    expect((await read("none.pdf", "")).errors.text).toBe("The file is empty.");
  });

  test("says that it is cut short", async () => {
    const pdf = await pdfOf([{ typed: PROSE }]);
    expect((await read("half.pdf", pdf.subarray(0, 300))).errors.text).toContain("damaged or cut short");
  });
});
