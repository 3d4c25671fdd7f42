import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { question } from "../../src/analyzers/tables/question.ts";
import { compute, lines } from "../support/computing.ts";
import { workbook } from "../support/workbooks.ts";

const LEDGER = lines(
  "Paid on,Shop,City,Net amount",
  "2024-01-31,Corner Café,Oslo,0.10",
  "2024-02-01 09:30,Mill,OSLO,0.20",
  "2024-02-29 23:15,Mill,Lima,100",
  "2025-03-01,Café Sur,Lima,n/a",
);
const ask = (question, bytes = LEDGER) => compute("a.csv", bytes, question);
const sumOf = (rows, options = {}) => ask({ op: "sum", column: "Amount", ...options }, lines(...rows));

test.each([
  [{ op: "sum", column: "Net amount" }, 100.3, 3],
  [{ op: "sum", column: " NET_AMOUNT", where: { city: "oslo" } }, 0.3, 2],
  [{ op: "average", column: "netamount", where: { City: "Oslo" } }, 0.15, 2],
  [{ op: "min", column: "Net amount" }, 0.1, 3],
  [{ op: "max", column: "Net amount" }, 100, 3],
  [{ op: "max", column: "Paid on" }, "2025-03-01", 4],
  [{ op: "count" }, 4, 4],
  [{ op: "sum", column: "Net amount", where: { City: "Rome" } }, 0, 0],
  [{ op: "average", column: "Net amount", where: { City: "Rome" } }, null, 0],
])("%j is answered exactly", async (question, value, rows) => {
  expect(await ask(question)).toEqual({ value, rows });
});

test.each([
  [{ Shop: "mill", City: "lima" }, 1],
  [{ Shop: ["Mill", "Café Sur"] }, 3],
  [{ Shop: { ne: "Mill" } }, 2],
  [{ Shop: { contains: "CAFÉ" } }, 2],
  [{ "Net amount": 0.1 }, 1],
  [{ "Net amount": { gt: 0.1, lte: "100" } }, 2],
  [{ "Net amount": ">= 0.2" }, 2],
  [{ "Paid on": "2024-02" }, 2],
  [{ "Paid on": 2024 }, 3],
  [{ "Paid on": { gte: "2024-02-01", lte: "2024-02-29" } }, 2],
  [{ "Paid on": { lt: "1 February 2024" } }, 1],
])("the condition %j picks its rows", async (where, rows) => {
  expect(await ask({ op: "count", where })).toEqual({ value: rows, rows });
});

test.each([
  [
    { op: "sum", column: "Cost" },
    'There is no column "Cost". The columns are "Paid on", "Shop", "City", "Net amount".',
  ],
  [{ op: "count", where: { Town: "Oslo" } }, 'There is no column "Town".'],
  [{ op: "sum", column: "Shop" }, 'The column "Shop" holds no numbers.'],
  [{ op: "count", where: { "Paid on": { gt: "01/02/2024" } } }, "Give a number, or a date as 2024-03-31."],
])("%j is refused with the reason", async (question, reason) => {
  await expect(ask(question)).rejects.toThrow(reason);
});

test.each([{ op: "sum" }, { op: "median", column: "a" }, { op: "count", where: { a: { over: 1 } } }])(
  "%j is not a question",
  (asked) => expect(question.safeParse(asked).success).toBe(false),
);

test.each(["a.txt", "a.yaml"])("%s has no table to work on", async (name) => {
  await expect(compute(name, "a: 1", { op: "count" })).rejects.toThrow("There is no table to work on.");
});

describe("a workbook of several sheets", () => {
  const bytes = workbook(
    {
      Notes: [["Read me"]],
      "Q 1": [
        ["Cost", "Tax"],
        [1, 5],
      ],
      "Q 2": [["Cost"], [2]],
    },
    "xlsx",
  );
  const sum = (question) => compute("a.xlsx", bytes, { op: "sum", ...question });

  test("needs no sheet named when only one has the column", async () => {
    expect(await sum({ column: "Tax" })).toEqual({ value: 5, rows: 1 });
  });

  test("finds a sheet whatever its case or spacing", async () => {
    expect(await sum({ column: "Cost", sheet: "q2" })).toEqual({ value: 2, rows: 1 });
  });

  test("asks for a sheet when several have the column", async () => {
    await expect(sum({ column: "Cost" })).rejects.toThrow('"Q 1", "Q 2". Name a `sheet`.');
  });

  test("lists its sheets when the one named is not among them", async () => {
    await expect(sum({ column: "Cost", sheet: "Q3" })).rejects.toThrow('The sheets are "Notes", "Q 1", "Q 2".');
  });
});

describe("rows that are not records", () => {
  test.each([
    ["a total", ["Item,Amount", "Tea,10", "Jam,20", "Ham,5", "TOTAL:,35"]],
    ["a total that is out of date", ["Item,Amount", "Tea,10", "Jam,20", "Ham,5", "Grand total,31"]],
    ["a total above its records", ["Item,Amount", "Total expenses,35", "Tea,10", "Jam,20", "Ham,5"]],
    ["a total with no label", ["Item,Amount", "Tea,10", "Jam,20", "Ham,5", ",35"]],
    ["a total in another language", ["Item;Amount", "Tee;10", "Mus;20", "Zwischensumme;30", "Ei;5", "Gesamt;35"]],
    [
      "subtotals after their groups",
      ["Area,Item,Amount", "East,Tea,10", "East,Jam,20", "East Total,,30", "West,Ham,5", "West Total,,5"],
    ],
    [
      "subtotals in the second column",
      ["Area,Item,Amount", "East,Tea,10", "East,Jam,20", "East,Total,30", "West,Ham,5", "West,Total,5"],
    ],
    [
      "totals of headed groups",
      ["Item,Amount", "Food", "Tea,10", "Jam,20", "Total food,30", "Pets", "Hay,5", "Total pets,5"],
    ],
    [
      "a dated total",
      [
        "Day,Item,Amount",
        "2024-01-02,Tea,10",
        "2024-01-03,Jam,20",
        "2024-01-31,Total for January,30",
        "2024-02-01,Ham,5",
      ],
    ],
    ["a total with no label or id", ["Id,Amount", "1,10", "2,20", "3,5", ",35"]],
    [
      "a rounded total with its currency",
      ["Item,Unit,Amount", "Tea,EUR,10", "Jam,EUR,20", "Ham,EUR,5", "Total,EUR,35.1"],
    ],
    [
      "a label among dates",
      ["Day,Amount", "2024-01-02,10", "2024-01-03,20", "January total,30", "2024-02-01,5", "February total,5"],
    ],
    ["subtotals of one record", ["Item,Amount", "Tea,10", "Subtotal A,10", "Jam,20", "Ham,5", "Subtotal B,25"]],
    ["a repeated header", ["Item,Amount", "Tea,10", "Jam,20", "Item,Amount", "Ham,5"]],
  ])("%s is left out", async (_, rows) => {
    expect(await sumOf(rows)).toEqual({ value: 35, rows: 3 });
  });

  test.each([
    ["Total Wine", ["Customer,Amount", "Acme,10", "Total Wine,20", "Bolt,5"]],
    ["Total Wine in the last row", ["Customer,Amount", "Acme,10", "Bolt,5", "Total Wine,20"]],
    ["Total Wine in the first row", ["Customer,Amount", "Total Wine,20", "Acme,10", "Bolt,5", "Total,35"]],
    [
      "Total Wine, whose bill happens to be the sum so far",
      ["Customer,City,Amount", "Acme,Oslo,10", "Bolt,Lima,7.5", "Total Wine,Reno,17.5"],
    ],
    [
      "Total, the filling station",
      ["Day,Shop,Amount", "2024-01-02,Acme,10", "2024-01-03,Total,20", "2024-01-04,Bolt,5"],
    ],
    ["Suma", ["Name,Amount", "Ann,10", "Suma,20", "Sumner,5"]],
  ])("a customer called %s is a record", async (_, rows) => {
    expect(await sumOf(rows)).toEqual({ value: 35, rows: 3 });
  });

  test("a row of units and a footnote are not counted, but a record with only a name is", async () => {
    const bytes = lines("Name,Weight,Cost", ",(kg),$", "Ann,60,1", "Bo", "Cy,70,2", "Source: survey of 2020");
    expect(await ask({ op: "count" }, bytes)).toEqual({ value: 3, rows: 3 });
  });

  test("totals are covered when a condition asks for them", async () => {
    const rows = ["Item,Amount", "Tea,10", "Jam,20", "Total,30"];
    expect(await sumOf(rows, { where: { Item: "total" } })).toEqual({ value: 30, rows: 1 });
  });
});

describe("a value that could be read in two ways", () => {
  const AMOUNTS = ["Item;Amount", "Tea;5", "", "Jam;1.234"];
  const DAYS = ["Day,Amount", "01/02/2024,5", "03/04/2024,6"];
  const february = { where: { Day: "2024-02" } };

  test("is reported with its row", async () => {
    await expect(sumOf(AMOUNTS)).rejects.toThrow('In row 4, "1.234" in the column "Amount" is ambiguous');
    await expect(sumOf(DAYS, february)).rejects.toThrow('In row 2, "01/02/2024" in the column "Day" is ambiguous');
  });

  test("is read as the question says", async () => {
    expect(await sumOf(AMOUNTS, { decimal: "comma" })).toEqual({ value: 1239, rows: 2 });
    expect(await sumOf(AMOUNTS, { decimal: "point" })).toEqual({ value: 6.234, rows: 2 });
    expect(await sumOf(DAYS, { ...february, dates: "day-first" })).toEqual({ value: 5, rows: 1 });
  });

  test("is settled by another in its column, however far below", async () => {
    const rows = `Item;Amount\n${"Jam;1.234\n".repeat(30_000)}Tea;0,5`;
    expect(await sumOf([rows])).toEqual({ value: 37_020_000.5, rows: 30_001 });
    expect(await sumOf([...DAYS, "25/02/2024,7"], february)).toEqual({ value: 12, rows: 2 });
  });

  test("is reported when its column is written both ways", async () => {
    await expect(sumOf([...AMOUNTS, "Ham;0,5", "Rye;0.5"])).rejects.toThrow("is ambiguous");
  });

  test("follows the rest of the table when its column proves nothing", async () => {
    expect(await sumOf(["Price;Amount", "0,50;1.200"])).toEqual({ value: 1200, rows: 1 });
  });

  test("has commas between thousands when commas are between the cells", async () => {
    expect(await sumOf(["Item,Amount", 'Tea,"6,718"', "Jam,776"])).toEqual({ value: 7494, rows: 2 });
  });

  test("has commas between thousands when it is in dollars or pounds", async () => {
    expect(await sumOf(["Item\tAmount", "Tea\t$1,234", "Jam\t$950"])).toEqual({ value: 2184, rows: 2 });
  });

  test("is no obstacle when the answer does not depend on it", async () => {
    expect(await sumOf(DAYS, { where: { Day: 2024 } })).toEqual({ value: 11, rows: 2 });
    expect(await sumOf(AMOUNTS, { where: { Amount: { gt: 2 }, Item: "Tea" } })).toEqual({ value: 5, rows: 1 });
  });
});

test.each([
  ["Jam,about 12", 'In row 3, "about 12" in the column "Amount" is not a number.'],
  ["Jam,1,234.50", "may be part of 1,234.50"],
])("the row %s is reported, since passing over it would give a wrong sum", async (row, reason) => {
  await expect(sumOf(["Item,Amount", "Tea,5", row])).rejects.toThrow(reason);
});

test("any amounts, written as any country writes them, add up to the cent and without their total", async () => {
  const cents = fc.array(fc.integer({ min: -1e9, max: 1e9 }), { minLength: 1, maxLength: 20 });
  const locale = fc.constantFrom("en-US", "en-IN", "de-DE", "de-CH", "fr-FR", "nl-NL", "sv-SE", "pt-BR");
  const currency = fc.constantFrom("USD", "EUR", "GBP", "CHF", "INR");
  const property = fc.asyncProperty(cents, locale, currency, async (amounts, locale, currency) => {
    const money = new Intl.NumberFormat(locale, { style: "currency", currency, currencySign: "accounting" });
    const total = amounts.reduce((sum, amount) => sum + amount, 0) / 100;
    const rows = amounts.map((amount) => `Tea;${money.format(amount / 100)}`);
    const answer = await sumOf(["Item;Amount", ...rows, `Total;${money.format(total)}`]);
    expect(answer).toEqual({ value: total, rows: amounts.length });
  });
  await fc.assert(property, { seed: 11, numRuns: 150 });
});

/** Asks of a table whose rows are separated by " / ". */
const askOf = (table, question) => ask(question, lines(...table.split(" / ")));
const amountIn = async (table) => (await askOf(table, { op: "sum", column: "Amount" })).value;

test.each([
  ["Item;Amount / Miete;850,– / Strom;60,-- / Brot;3,50", 913.5],
  ["Item;Amount / Tee;Fr. 45.– / Mus;1'200.— / Bon;-5.–", 1240],
  ["Item;Amount / Miete;1.200,– € / Bon;20-", 1180],
])("a dash for no cents is no minus in %s", async (table, sum) => {
  expect(await amountIn(table)).toBe(sum);
});

test("another column does not make the point a decimal mark between semicolons", async () => {
  await expect(amountIn("Pos;Amount / 1.1;1.200 / 1.2;3.500 / 2.1;800")).rejects.toThrow(
    'In row 2, "1.200" in the column "Amount" is ambiguous',
  );
});

describe("tables side by side", () => {
  const BOTH =
    "Income,Amount,,Expense,Cost / Salary,3000,,Rent,900 / Bonus,500,,Food,300 / Gift,100,,Total,1200 / Sale,50";

  test("each have their own totals", async () => {
    expect(await askOf(BOTH, { op: "sum", column: "Amount" })).toEqual({ value: 3650, rows: 4 });
    expect(await askOf(BOTH, { op: "sum", column: "Cost" })).toEqual({ value: 1200, rows: 2 });
    expect(await askOf(BOTH, { op: "count", where: { Income: "Gift" } })).toEqual({ value: 1, rows: 1 });
    expect(await askOf(BOTH, { op: "count" })).toEqual({ value: 4, rows: 4 });
  });

  test("each have their own formulas", async () => {
    const rows = [
      ["Income", "Amount", null, "Expense", "Cost"],
      ["Salary", 3000, null, "Rent", 900],
      ["Bonus", 500, null, "Food", 300],
      ["Gift", 100, null, "Spent", { t: "n", v: 1200, f: "SUM(E2:E3)" }],
    ];
    const sum = async (column) => (await compute("a.xlsx", workbook({ S: rows }, "xlsx"), { op: "sum", column })).value;
    expect([await sum("Amount"), await sum("Cost")]).toEqual([3600, 1200]);
  });

  test.each(["Item,,Amount / a,,10 / b,,20 / Total,,30", "Item,Qty,,Amount,Note / a,1,,10,x / b,2,,20 / Total,3,,30"])(
    "are not seen in one table with a gap: %s",
    async (table) => expect(await amountIn(table)).toBe(30),
  );
});

test.each([
  ["Date,Item,Amount / 2024-01-01,a,10 / 2024-01-02,b,20 / 2024-01-31,January total,30 / 2024-02-01,c,5", 35],
  ["Date,Item,Amount / 2024-01-01,a,10 / 2024-01-31,Total January,10 / 2024-02-01,c,5", 15],
  ["Area,Item,Amount / West,a,5 / West,b,7 / West,Monthly total,12", 12],
  ["Date,Amount,Note / 2024-01-01,10 / 2024-01-02,20 / 2024-01-31,30,January total", 30],
  ["Area,Item,Amount / West,a,5 / West,b,7 / West,Food total,12 / East,c,4 / East,Pets total,4", 16],
  ["Area,Item,Amount / West,a,5 / West,b,7 / West,Colgate Total,3", 15],
  ["Item,Amount / a,10 / b,20 / c,30 / Total,60 / Average,20 / Min,10 / Max,30 / Mean:,20", 60],
  ["Name,Amount / Ann,10 / Bo,20 / Subtotal,30 / Max,7 / Mean Fiddler,3", 40],
  ["Item,Amount,Note / Deposit,500,paid in total / Rent,900, / Food,100,", 1500],
  ["Item,Amount,Note / Rent,500, / Deposit,500,paid in total / Food,100,", 1100],
])("only the records of %s are summed", async (table, sum) => {
  expect(await amountIn(table)).toBe(sum);
});

describe("a condition on dates", () => {
  const ZONED = 'Date,N / "Mar 5, 2024 10:00:00 AM PST",1 / 2024-03-06 10:00:00 +0100,2 / 2023-03-06 10:00 CET,3';
  const COMPACT = "Date,N / 20240305,1 / 20230306,2 / 20240401,3";

  test.each([
    [ZONED, "2024-03", 2],
    [ZONED, 20240305, 1],
    [COMPACT, "2024-03", 1],
    [COMPACT, { gte: "2024" }, 2],
    [COMPACT, 2023, 1],
    ["Date,N / 2024-03-05,1 / Q1 2024,2", ["2024-03", "Q1 2024"], 2],
  ])("over %s reads %j", async (table, Date, count) => {
    expect((await askOf(table, { op: "count", where: { Date } })).value).toBe(count);
  });

  test.each(["2024-03", { ne: "2024-03" }, 2024])("reports a cell that is no date, given %j", async (Date) => {
    const asked = askOf("Date,N / 2024-03-05,1 / week 10,2", { op: "count", where: { Date } });
    await expect(asked).rejects.toThrow('In row 3, "week 10" in the column "Date" is not a date.');
  });

  test("leaves an amount that looks like one a number", async () => {
    const question = { op: "count", where: { Amount: { gte: 2024 } } };
    expect((await askOf("Item,Amount / a,20230306 / b,5000 / c,7", question)).value).toBe(2);
  });
});

test.each([
  ["Name,City / A,Oslo / B,Rome,moved / C,Oslo", 3],
  ["Name,City / A,Oslo / B,Rome,moved", 2],
  ["Name,City / A,Oslo / B,Rome,5 / C,Oslo", 3],
  ["Name,Amount / A,10 / B,2000,late / C,30", 3],
  ["Name,Amount / A,10 / B,2000,late / C,30,late", 3],
  ["Name,Amount / A,2000 / B,20,late / C,30", 3],
  ["2024-01-02,Rent,1200 / 2024-01-03,Food,30 / 2024-01-04,Gas,50", 3],
  ["2024-01-02,Rent,1200 / 2024-01-03,Food,30,late / 2024-01-04,Gas,50", 3],
  ["Rent,1200 / Food,30 / Gas,50", 3],
  ["Made by,Ann / Item,Amount,Note / Tea,5 / Jam,6", 2],
  ["Item,2024-01-01,2024-02-01 / Tea,5,6", 1],
  ["Size,10,20 / Tea,5,6", 1],
])("no record is taken for the header, nor the header for a record, in %s", async (table, count) => {
  expect((await askOf(table, { op: "count" })).value).toBe(count);
});
