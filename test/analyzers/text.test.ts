import { randomBytes } from "node:crypto";
import { describe, expect, test } from "@jest/globals";
import { read } from "../support/reading.ts";

const SENTENCE = "Crème brûlée costs 4 € – “worth it”.";
const WINDOWS_1252 = Buffer.from("Cr\xe8me br\xfbl\xe9e costs 4 \x80 \x96 \x93worth it\x94.", "latin1");

describe("a text file", () => {
  test.each([
    ["UTF-8", Buffer.from(SENTENCE)],
    ["UTF-8 with a byte order mark", Buffer.from(`\ufeff${SENTENCE}`)],
    ["little-endian UTF-16", Buffer.from(`\ufeff${SENTENCE}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${SENTENCE}`, "utf16le").swap16()],
    ["Windows-1252", WINDOWS_1252],
  ])("reads the same in %s", async (_, bytes) => {
    expect(await read("menu.txt", bytes)).toMatchObject({ analyzer: "Text", text: SENTENCE });
  });

  test("reads the same with any line ending and an extension in capitals", async () => {
    expect((await read("LIST.TXT", "one\r\ntwo\rthree\n")).text).toBe("one\ntwo\nthree");
  });

  test("comes out whole when it is long enough to travel in pieces", async () => {
    const text = `${"word\u2028 ".repeat(30_000)}${"😀".repeat(120_001)}\n${"line\n".repeat(50_000)}end`;
    const { text: found, sections } = await read("long.txt", text);
    expect(found === text).toBe(true);
    expect(sections.every((section) => section.text.isWellFormed())).toBe(true);
  });

  test("says so when it holds binary data", async () => {
    const bytes = Buffer.concat([Buffer.from("xx"), randomBytes(4000)]);
    expect((await read("noise.txt", bytes)).errors).toEqual({ text: expect.stringContaining("binary data") });
  });

  test("is not taken for a picture because it begins like one", async () => {
    expect(await read("cars.txt", "BMW service history, 2019 to 2024")).toMatchObject({ analyzer: "Text" });
  });
});

test("an HTML file gives its words without markup, scripts or styles", async () => {
  const html = `<title>Tides</title><style>p{color:red}</style><script>alert("x")</script>
    <h1>High water</h1><table><tr><td>Monday</td><td>06:12</td></tr></table><p>Fish &amp; <a href="/c">chips</a></p>`;
  const { text } = await read("tides.html", html);
  expect(text.split(/\s+/).join(" ")).toBe("Tides High water Monday 06:12 Fish & chips");
});
