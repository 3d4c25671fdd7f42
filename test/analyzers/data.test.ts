import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { compute, lines } from "../support/computing.ts";
import { folder, read } from "../support/reading.ts";

const RECORDS = [
  { name: "Trowel", price: 1.234, maker: { city: "Oslo" } },
  { name: "Can", price: 18, tags: ["tin"], sold: null },
];
const TABLE = {
  columns: ["name", "price", "maker.city", "tags", "sold"],
  rows: [
    ["Trowel", "1.234", "Oslo", "", ""],
    ["Can", "18", "", '["tin"]', ""],
  ],
};
const LINES = RECORDS.map((record) => JSON.stringify(record)).join("\r\n");

describe("JSON", () => {
  test("reads with its escapes as letters and its long numbers whole", async () => {
    const source = String.raw`{"id":12345678901234567891,"say":"Ch\u00e2teau\nd\/Or \ud83d\ude00","path":"C:\\new"}`;
    expect(await read("a.json", source)).toMatchObject({
      analyzer: "Data",
      text: '{"id":12345678901234567891,"say":"Château\nd/Or 😀","path":"C:\\new"}',
      steps: { tables: [] },
    });
  });

  test.each([
    ["a list of records", "a.json", JSON.stringify(RECORDS, null, 2), ""],
    ["a list under a key", "a.json", JSON.stringify({ page: 1, data: { tools: RECORDS } }), "data.tools"],
    ["JSON Lines", "a.jsonl", LINES, ""],
    ["JSON Lines named .json", "a.json", LINES, ""],
    ["a list with a comment and NaN", "a.json", `// Stock\n${JSON.stringify(RECORDS).replace("null", "NaN")}`, ""],
  ])("that is %s is a table", async (_, file, source, name) => {
    expect((await read(file, source)).steps.tables).toMatchObject([{ name, ...TABLE }]);
    expect(await compute(file, source, { op: "sum", column: "price" })).toEqual({ value: 19.234, rows: 2 });
  });

  test("with more lists than anyone would call tables names the limit, and keeps its text", async () => {
    const lists = Object.fromEntries(Array.from({ length: 10_001 }, (_, index) => [`k${index}`, [{ a: 1 }]]));
    expect((await read("a.json", JSON.stringify(lists))).errors).toEqual({
      tables: "The file is past the limit of 10,000 tables.",
    });
  });

  test("Lines names the line that is broken", async () => {
    const { errors, text } = await read("a.ndjson", lines('{"a":1}', "", '{"a":"cut sh'));
    expect(errors).toEqual({ tables: expect.stringContaining("Line 3 is not valid JSON") });
    expect(text).toContain("cut sh");
  });
});

describe("XML", () => {
  const textOf = async (source) => (await read("a.xml", source)).text;

  test("gives a line for each element, with its attributes and without its markup", async () => {
    const source = `<?xml version="1.0"?><shelf xmlns:dc="urn:dc"><!-- Hall -->
      <dc:title>Fish &amp; chips, Ch&#226;teau</dc:title><sms from="Ann" body="See you"/>
      <price unit="EUR">4</price><note><![CDATA[a < b]]></note><lent/></shelf>`;
    expect((await textOf(source)).split("\n")).toEqual([
      ...["Hall", "title: Fish & chips, Château", "sms (from: Ann, body: See you)"],
      ...["price (unit: EUR): 4", "note: a < b", "lent"],
    ]);
  });

  test("keeps a sentence whole across the markup inside it", async () => {
    const source = `<p>Boil <a to="tap">the H<sub>2</sub>O</a> well,<br/>then pour.</p>`;
    expect(await textOf(source)).toBe("p: Boil the H2O well, then pour. (to: tap)");
  });

  test("does not bring in a file that an entity names", async () => {
    const other = join(folder, "other.txt");
    await writeFile(other, "Another file");
    const text = await textOf(`<!DOCTYPE a [<!ENTITY more SYSTEM "file://${other}">]><a>Before &more;</a>`);
    expect(text).toContain("Before &more;");
    expect(text).not.toContain("Another file");
  });

  test("comes out whole when it is long", async () => {
    expect(await textOf(`<r>${"<a>two words</a>".repeat(20_001)}</r>`)).toBe("a: two words\n".repeat(20_001).trim());
  });

  test("names the limit when it is nested too deeply", async () => {
    expect((await read("a.xml", "<a>".repeat(501))).errors.text).toContain("limit of 500 levels of nesting");
  });

  test("is read by Data under the names of its dialects, but XHTML is not", async () => {
    expect((await read("walk.gpx", "<gpx><name>Ridge</name></gpx>")).text).toBe("name: Ridge");
    expect((await read("page.xhtml", "<p>Hello</p>", { only: ["text"] })).analyzer).toBe("Text");
  });
});

test("YAML keeps its comments and layout, and reads its escapes as letters", async () => {
  const source = String.raw`# Cellar
wine: "Ch\xE2teau"
path: C:\xE2
list: [a, {b: c}]
quote: |
  "kept\n"`;
  expect(await read("a.yml", source)).toMatchObject({ analyzer: "Data", text: source.replace("Ch\\xE2", "Châ") });
});

test.each([
  ["a.json", '{"name": "Garden trowel" "note": "sharp edge'],
  ["a.xml", "<a><b>Garden trowel</c> & <d>sharp edge"],
  ["unclosed.xml", '<a>Garden trowel<b c="d>sharp edge</b></a>'],
  ["a.yaml", 'name: [Garden trowel\n\t- : "sharp edge\\'],
])("%s with a syntax error is still searchable by its text", async (name, source) => {
  expect((await read(name, source)).text).toMatch(/Garden trowel[^]*sharp edge/);
});
