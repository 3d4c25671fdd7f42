import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { csvSheets } from "../../src/analyzers/data/csv.ts";
import { compute, lines } from "../support/computing.ts";
import { read } from "../support/reading.ts";

const CLEAN = lines("Shop,Day,Amount", "Café,2024-01-05,1234.5", "Mill,2024-02-17,-20.25", "Café,2024-03-01,7");
const written = (separator, amounts, days = ["2024-01-05", "2024-02-17", "2024-03-01"]) =>
  lines(
    ["Shop", "Day", "Amount"].join(separator),
    ...["Café", "Mill", "Café"].map((shop, row) => [shop, days[row], amounts[row]].join(separator)),
  );
const tableOf = async (bytes, name = "a.csv") => (await read(name, bytes)).steps.tables[0];

test("a CSV file gives its rows as text, and as a table with its shape", async () => {
  const { analyzer, text, steps } = await read("shops.csv", CLEAN);
  expect([analyzer, text]).toEqual(["Data", CLEAN.trim().replaceAll(",", "\t")]);
  const rows = [
    ["Café", "2024-01-05", "1234.5"],
    ["Mill", "2024-02-17", "-20.25"],
    ["Café", "2024-03-01", "7"],
  ];
  const columns = [
    {
      name: "Shop",
      kind: "text",
      filled: 3,
      common: [
        { value: "Café", count: 2 },
        { value: "Mill", count: 1 },
      ],
    },
    { name: "Day", kind: "date", filled: 3, range: { min: "2024-01-05", max: "2024-03-01" } },
    { name: "Amount", kind: "number", filled: 3, range: { min: -20.25, max: 1234.5 } },
  ];
  expect(steps.tables).toEqual([
    {
      name: "",
      columns: ["Shop", "Day", "Amount"],
      rows,
      row_count: 3,
      shape: { columns, examples: rows.slice(0, 2) },
    },
  ]);
});

test.each([
  ["semicolons and decimal commas", written(";", ["1234,5", "-20,25", "7"])],
  ["tabs", CLEAN.replaceAll(",", "\t")],
  ["bars", CLEAN.replaceAll(",", "|")],
  ["commas between thousands", written(",", ['"1,234.50"', "-20.25", "7.00"])],
  ["points between thousands", written(";", ["1.234,50", "-20,25", "7"])],
  ["spaces and apostrophes between thousands", written(";", ["1\u202f234,50", "−20,25", "7"])],
  ["currency signs", written(";", ["CHF 1'234.50", "-$20.25", "7 €"])],
  ["negatives in brackets", written(",", ["1234.5", "($20.25)", "7"])],
  ["a trailing minus", written(";", ["1234,5", "20,25-", "7,-"])],
  ["full-width digits", written(",", ["１２３４．５", "-20.25", "7"])],
  ["the day first", written(",", [1234.5, -20.25, 7], ["05/01/2024", "17/02/2024", "01/03/2024"])],
  ["the month first", written(",", [1234.5, -20.25, 7], ["1/5/24", "2/17/24", "3/1/24"])],
  ["months in words", written(";", [1234.5, -20.25, 7], ["Jan 5, 2024", "17-Feb-24", "1. März 2024"])],
  ["a title row", `Spending, by shop\n\n${CLEAN}`],
  ["a title with commas above semicolons", `Spring, 2024\nOslo, Norway\n${written(";", ["1234,5", "-20,25", "7"])}`],
  ["empty rows", `\n,,\n${CLEAN.replaceAll("\n", "\n,,\n \n")}`],
  ["a sep= line", `sep=^\r\n${CLEAN.replaceAll(",", "^")}`],
  ["a separator after the last cell", CLEAN.replaceAll("\n", ",\n")],
  ["spaces before quoted cells", CLEAN.replace(/,([^,\n]+)/g, ', "$1"')],
  ["mixed line ends", CLEAN.replace("\n", "\r\n").replace("5\n", "5\r")],
  ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16()],
  ["a byte order mark", `\ufeff${CLEAN}`],
  ["Windows-1252", Buffer.from(CLEAN, "latin1")],
])("a table written with %s gives what the clean file gives", async (_, bytes) => {
  const [table, clean] = [await tableOf(bytes), await tableOf(CLEAN)];
  expect([table.row_count, table.shape.columns]).toEqual([3, clean.shape.columns]);
  expect(await compute("a.csv", bytes, { op: "sum", column: "Amount" })).toEqual({ value: 1221.25, rows: 3 });
});

describe("a table of one column", () => {
  test.each([
    ["plain numbers", lines("Amount", "1200.5", "2.25")],
    ["decimal commas", lines("Amount", "1200,5", "2,25")],
    ["unquoted thousands", lines("Amount", "1,200.50", "2.25")],
    ["quoted thousands", lines("Amount", '"1,200"', "2.75")],
    ["a title", lines("Takings", "Amount", "1200.5", "2.25")],
  ])("is summed when it has %s", async (_, bytes) => {
    expect(await compute("a.csv", bytes, { op: "sum", column: "Amount" })).toEqual({ value: 1202.75, rows: 2 });
  });

  test("keeps the commas in its names", async () => {
    expect((await tableOf(lines("Name", "Berg, Ann", "Dahl, Ola"))).rows).toEqual([["Berg, Ann"], ["Dahl, Ola"]]);
  });
});

test.each([
  ["is the widest of the first rows", lines("Report", "Made by,Ann", "a,b,c", "x,y,z"), ["a", "b", "c"], 1],
  ["lies below pairs that are as wide", lines("Account,12345", "", "Item,Cost", "a,1", "b,2"), ["Item", "Cost"], 2],
  ["may be years", lines("Sales,in euros", "Item,2023,2024", "Tea,1,2"), ["Item", "2023", "2024"], 1],
  ["may have an empty corner", lines(",a,b", "0,x,y", "1,z,w"), ["Column 1", "a", "b"], 2],
  ["is not a record with a remark beside it", lines("a,b", "x,1", "y,2,late"), ["a", "b", "Column 3"], 2],
  ["is missing when the first row holds amounts", lines("Tea,-3.50", "Jam,-2.10"), ["Column 1", "Column 2"], 2],
  ["numbers a name that it repeats", lines("a,a", "x,y"), ["a", "a (2)"], 1],
])("the header %s", async (_, bytes, columns, count) => {
  expect(await tableOf(bytes)).toMatchObject({ columns, row_count: count });
});

test("a long table keeps 5,000 rows, and its count and shape cover the rest", async () => {
  const rows = Array.from({ length: 60_000 }, (_, n) => `R${100_000 + n},${n < 25_000 ? `Town ${n}x` : "Tromsø"},${n}`);
  const { text, steps } = await read("long.csv", `Code,Town,N\n${rows.join("\n")}`);
  expect(text.split("\n")).toHaveLength(60_001);
  expect(steps.tables[0].rows).toHaveLength(5000);
  expect(steps.tables[0].row_count).toBe(60_000);
  expect(steps.tables[0].shape.columns).toMatchObject([
    { kind: "text", range: { min: "R100000", max: "R159999" } },
    { kind: "text", common: [{ value: "Tromsø", count: 35_000 }] },
    { kind: "number", range: { min: 0, max: 59_999 } },
  ]);
});

test("a shape leaves out totals, and gives no range for dates that could be read in two ways", async () => {
  const { shape } = await tableOf(lines("Day,Amount", "01/02/2024,5", "03/04/2024,6", "Total,11"));
  expect(shape.columns).toMatchObject([{ filled: 2, ambiguous: "01/02/2024" }, { range: { min: 5, max: 6 } }]);
});

test("a file is Windows-1252 even when its only accent comes at the very end", async () => {
  const { text } = await read("a.csv", Buffer.from(`${"a,b\n".repeat(50_000)}c,Café`, "latin1"));
  expect(text.slice(-4)).toBe("Café");
});

test("a stray quote does not swallow the rows below it", async () => {
  const bytes = lines("Title\tN", '"Heroes" live\t1', '12" mix\t2', '"Unclosed\t3', "Last\t4");
  expect((await tableOf(bytes, "a.tsv")).rows).toEqual([
    ['"Heroes" live', "1"],
    ['12" mix', "2"],
    ['"Unclosed', "3"],
    ["Last", "4"],
  ]);
});

test.each([
  ["binary data", Buffer.concat([Buffer.from("xx"), randomBytes(4000)]), "holds binary data"],
  ["too many columns", "a,".repeat(20_000), "limit of 16,384 columns"],
  ["a row without end", "a".repeat(10_100_000), "limit of 10,000,000 characters in a row"],
])("a CSV file with %s says so", async (_, bytes, cause) => {
  expect((await read("a.csv", bytes)).errors.tables).toContain(cause);
});

test("any cells come back as they were written, wherever the file is cut into chunks", async () => {
  const cell = fc
    .string({ unit: fc.constantFrom("a", "é", "1", ",", ";", '"', "\n"), minLength: 1 })
    .map((text) => `<${text}>`);
  const table = fc.array(fc.array(cell, { minLength: 1, maxLength: 4 }), { maxLength: 8 });
  const property = fc.asyncProperty(
    table,
    fc.constantFrom(",", ";", "\t"),
    fc.integer({ min: 8, max: 40 }),
    async (rows, separator, size) => {
      const quoted = rows.map((row) => row.map((text) => `"${text.replaceAll('"', '""')}"`).join(separator));
      const source = [`sep=${separator}`, ...quoted].join("\r\n");
      const chunks = Readable.from(source.match(new RegExp(`[^]{1,${size}}`, "g")) ?? []);
      const batches = await Readable.from(csvSheets(chunks)).toArray();
      expect(batches.flatMap((batch) => batch.rows.map((row) => row.cells))).toEqual(rows);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 300 });
});
