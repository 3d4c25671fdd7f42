import { randomBytes } from "node:crypto";
import { describe, expect, test } from "@jest/globals";
import { compute } from "../support/computing.ts";
import { zipOf } from "../support/documents.ts";
import { read } from "../support/reading.ts";
import { formatted, lockedXlsx, odsOf, relations, workbook, xlsxOf } from "../support/workbooks.ts";

const only = ["text", "outline", "tables"];
const BOOK = {
  Ducks: [["Ducks on the pond"], [], [null, "Year", "Pairs"], [null, 2023, 12], [], [null, 2024, 30.5]],
  Empty: [],
  "Gänse 鵝": [
    ["Name", "Pairs"],
    ["Grågås", 7],
  ],
};

describe.each(["xlsx", "xlsm", "xlsb", "xls", "ods"])("a workbook saved as .%s", (type) => {
  const [name, bytes] = [`birds.${type}`, workbook(BOOK, type)];

  test("gives every sheet under its name, and says where each starts", async () => {
    const { analyzer, text, steps, sections, errors } = await read(name, bytes);
    expect({ analyzer, errors }).toEqual({ analyzer: "Xlsx", errors: {} });
    expect(text).toBe(
      "Ducks\nDucks on the pond\n\tYear\tPairs\n\t2023\t12\n\t2024\t30.5\n\nGänse 鵝\nName\tPairs\nGrågås\t7",
    );
    expect(steps.outline).toEqual([
      { name: "Ducks", start: 0 },
      { name: "Gänse 鵝", start: text.indexOf("Gänse") },
    ]);
    expect(sections.at(-1)?.label).toBe("Gänse 鵝");
  });

  test("keeps each sheet's table without its title, margin or empty rows", async () => {
    expect((await read(name, bytes, { only })).steps.tables).toMatchObject([
      {
        name: "Ducks",
        columns: ["Year", "Pairs"],
        rows: [
          ["2023", "12"],
          ["2024", "30.5"],
        ],
        row_count: 2,
      },
      { name: "Gänse 鵝", columns: ["Name", "Pairs"], row_count: 1 },
    ]);
  });

  test("is computed over on the sheet that is named", async () => {
    expect(await compute(name, bytes, { op: "sum", column: "pairs", sheet: " DUCKS" })).toEqual({
      value: 42.5,
      rows: 2,
    });
  });

  test("says that it is damaged when it is cut short", async () => {
    const { errors } = await read(name, bytes.subarray(0, 1200), { only });
    expect(errors.text).toMatch(/damaged/);
  });
});

describe.each(["xlsx", "xls"])("the cells of an .%s", (type) => {
  const rowOf = async (cells, properties?) =>
    (await read(`a.${type}`, workbook({ S: [cells] }, type, properties), { only })).text.slice(2).split("\t");

  test("read as they are shown", async () => {
    const cells = [
      [formatted(45_366, "m/d/yy"), "2024-03-15"],
      [formatted(45_366.75, "d mmm yyyy hh:mm"), "15 Mar 2024 18:00"],
      [formatted(0.125, "0.0%"), "12.5%"],
      [formatted(-1234.5, "#,##0.00;(#,##0.00)"), "(1,234.50)"],
      [formatted(1.5, "[h]:mm"), "36:00"],
      [0.1 + 0.2, "0.3"],
      [4_006_381_333_931, "4006381333931"],
      [true, "TRUE"],
      [{ t: "e", v: 7 }, "#DIV/0!"],
    ];
    expect(await rowOf(cells.map(([cell]) => cell))).toEqual(cells.map(([, shown]) => shown));
  });

  test("count their days from 1904 when the workbook says so", async () => {
    expect(await rowOf([formatted(43_904, "yyyy-mm-dd")], { date1904: true })).toEqual(["2024-03-15"]);
  });

  test("are computed over as they are stored, however they are rounded or ordered for show", async () => {
    const row = (day, amount, rate) => [formatted(day, "dd/mm/yyyy"), formatted(amount, "0"), formatted(rate, "0%")];
    const bytes = workbook({ S: [["Day", "Amount", "Rate"], row(45_323, 1.234, 0.07), row(45_293, 2.4, 0.29)] }, type);
    const ask = (question) => compute(`a.${type}`, bytes, question);
    expect(await ask({ op: "sum", column: "Amount", where: { Day: "2024-02" } })).toEqual({ value: 1.234, rows: 1 });
    expect(await ask({ op: "average", column: "Rate" })).toEqual({ value: 18, rows: 2 });
  });
});

test("an .xls that is read in portions gives each row once, in order and under its own sheet", async () => {
  const rows = Array.from({ length: 2500 }, (_, row) => [`r${row}`, ...Array(19).fill(row)]);
  const bytes = workbook({ A: [["Name", "N"]], B: rows, C: rows }, "xls");
  const lines = rows.map((row) => row.join("\t")).join("\n");
  const { text } = await read("large.xls", bytes, { only: ["text"] });
  expect(text === `A\nName\tN\n\nB\n${lines}\n\nC\n${lines}`).toBe(true);
});

describe("an .xlsx", () => {
  const textOf = async (...parts: Parameters<typeof xlsxOf>) => (await read("a.xlsx", xlsxOf(...parts), { only })).text;

  test("is read with prefixed names, inline strings and cells that do not say where they are", async () => {
    const rows = `<x:row><x:c t="inlineStr"><x:is><x:t>Fish &amp; chips</x:t></x:is></x:c><x:c/><x:c><x:v>4</x:v></x:c></x:row>`;
    expect(await textOf(rows)).toBe("Data\nFish & chips\t\t4");
  });

  test("joins the runs of rich text, and leaves out phonetic guides and escapes", async () => {
    const strings = `<sst><si/><si><r><t>東</t></r><r><t>京_x000D_\n駅</t></r><rPh><t>トウキョウ</t></rPh></si></sst>`;
    expect(await textOf(`<row><c t="s"><v>1</v></c></row>`, { "xl/strings.xml": strings })).toBe("Data\n東京\n駅");
  });

  test("gives its comments and text boxes below the cells", async () => {
    const parts = {
      "xl/_rels/sheet.xml.rels": relations({ comments: "notes.xml", drawing: "box.xml" }),
      "xl/notes.xml": "<comments><comment><text><t>Ask Ines</t></text></comment></comments>",
      "xl/box.xml": "<xdr:sp><a:p><a:r><a:t>Draft only</a:t></a:r></a:p></xdr:sp>",
    };
    expect(await textOf("<row><c><v>1</v></c></row>", parts)).toBe("Data\n1\nAsk Ines\nDraft only");
  });

  test("takes a row for a total when its formula sums the column, whatever its label", async () => {
    const rows = [
      ["Item", "Cost"],
      ["Rent", 900],
      ["Heat", 80],
      ["Outgoings", { t: "n", v: 980, f: "SUM(B2:B3)" }],
    ];
    const bytes = workbook({ S: rows }, "xlsx");
    expect(await compute("a.xlsx", bytes, { op: "sum", column: "Cost" })).toEqual({ value: 980, rows: 2 });
  });

  test("names the limit when a cell lies past the last column", async () => {
    const { errors } = await read("a.xlsx", xlsxOf(`<row><c r="ZZZZ1"><v>1</v></c></row>`), { only });
    expect(errors.tables).toBe("The file is past the limit of 16,384 columns.");
  });
});

describe("an .ods", () => {
  const cell = (shown, attributes = "") =>
    `<table:table-cell ${attributes}><text:p>${shown}</text:p></table:table-cell>`;
  const row = (cells, repeats = 1) =>
    `<table:table-row table:number-rows-repeated="${repeats}">${cells}</table:table-row>`;
  const blanks = `<table:table-cell table:number-columns-repeated="16384"/>`;

  test("repeats equal cells and rows, but not the empty ones that fill the grid", async () => {
    const rows = row(cell("a<text:s/>b", `table:number-columns-repeated="2"`) + blanks, 2) + row(blanks, 1_048_574);
    expect((await read("a.ods", odsOf(rows), { only })).text).toBe("Data\na b\ta b\na b\ta b");
  });

  test("shows dates and percentages as they were saved, and computes with their values", async () => {
    const day = cell("01/02/24", `office:value-type="date" office:date-value="2024-02-01"`);
    const rate = cell("7,5 %", `office:value-type="percentage" office:value="0.075"`);
    const bytes = odsOf(row(cell("Day") + cell("Rate")) + row(day + rate));
    expect((await read("a.ods", bytes, { only })).text).toBe("Data\nDay\tRate\n01/02/24\t7,5 %");
    const question = { op: "max", column: "Rate", where: { Day: "2024-02-01" } };
    expect(await compute("a.ods", bytes, question)).toEqual({ value: 7.5, rows: 1 });
  });

  test("keeps a comment out of its cell", async () => {
    const noted = `<table:table-cell><office:annotation><text:p>Check</text:p></office:annotation><text:p>Tea</text:p></table:table-cell>`;
    const { text, steps } = await read("a.ods", odsOf(row(noted)), { only });
    expect([text, steps.tables[0].columns]).toEqual(["Data\nTea\nCheck", ["Tea"]]);
  });

  test("names the limit when it repeats a filled row without end", async () => {
    const { errors } = await read("a.ods", odsOf(row(cell("x"), 900_000_000)), { only });
    expect(errors.text).toMatch(/limit of .* repeated cells/);
  });
});

test.each([
  ["an HTML table", "<html><table><tr><th>Shop</th><th>Paid</th></tr><tr><td>Café</td><td>1.234,50</td></tr></table>"],
  ["tab-separated text", "Shop\tPaid\nCafé\t1.234,50\n"],
  [
    "Excel 2003's XML",
    workbook(
      {
        S: [
          ["Shop", "Paid"],
          ["Café", 1234.5],
        ],
      },
      "xlml",
    ),
  ],
  [
    "an .xlsx",
    workbook(
      {
        S: [
          ["Shop", "Paid"],
          ["Café", 1234.5],
        ],
      },
      "xlsx",
    ),
  ],
])("%s that is named .xls is read for what it is", async (_, bytes) => {
  const question = { op: "sum", column: "Paid", where: { Shop: "café" } };
  expect(await compute("export.xls", bytes, question)).toEqual({ value: 1234.5, rows: 1 });
});

test.each([
  ["locked.xlsx", lockedXlsx(), "needs a password"],
  ["locked.ods", odsOf("", { "META-INF/manifest.xml": "<manifest:encryption-data/>" }), "needs a password"],
  ["noise.xls", Buffer.concat([Buffer.from("xx"), randomBytes(4000)]), "not a workbook"],
  ["other.xlsx", zipOf({ "readme.txt": "Hello" }), "not a workbook"],
])("%s says why it cannot be read", async (name, bytes, cause) => {
  const { errors } = await read(name, bytes, { only });
  expect(errors).toMatchObject({ text: expect.stringContaining(cause), tables: expect.stringContaining(cause) });
});

describe("a formula with no saved value", () => {
  const words = (text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`;
  const sum = (label, cell, where?) => {
    const rows = [words("Item") + words("Cost"), `${words("Tea")}<c><v>5</v></c>`, words(label) + cell];
    return compute("a.xlsx", xlsxOf(rows.map((row) => `<row>${row}</row>`).join("")), {
      op: "sum",
      column: "Cost",
      where,
    });
  };

  test.each(["<c><f>B2*2</f><v/></c>", '<c><f t="shared" si="0"/></c>'])("is reported: %s", async (cell) => {
    const reason = 'In row 3, the cell in the column "Cost" has a formula but no saved value.';
    await expect(sum("Jam", cell)).rejects.toThrow(reason);
    await expect(sum("Jam", cell, { Cost: { gt: 1 } })).rejects.toThrow(reason);
  });

  test.each([
    ["a labelled total", "Total", "<c><f>B2+0</f><v/></c>", undefined],
    ["a sum of its column", "Spent", "<c><f>SUM(B2:B2)</f><v/></c>", undefined],
    ["a row that is not asked for", "Jam", "<c><f>B2*2</f><v/></c>", { Item: "Tea" }],
    ["a formula whose result is empty text", "Jam", '<c t="str"><f>""</f><v></v></c>', undefined],
  ])("is not seen in %s", async (_, label, cell, where) => {
    expect(await sum(label, cell, where)).toEqual({ value: 5, rows: 1 });
  });

  test("is reported in an .ods", async () => {
    const cells = [
      "<table:table-cell><text:p>Cost</text:p></table:table-cell>",
      '<table:table-cell table:formula="of:=1+1"/>',
    ];
    const bytes = odsOf(cells.map((cell) => `<table:table-row>${cell}</table:table-row>`).join(""));
    await expect(compute("a.ods", bytes, { op: "sum", column: "Cost" })).rejects.toThrow("no saved value");
  });
});
