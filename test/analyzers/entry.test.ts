import { describe, expect, test } from "@jest/globals";
import { read } from "../support/reading.ts";

const readEntry = (entry) => read("item.xixo.json", JSON.stringify(entry));

describe("an entry", () => {
  test("gives its details and then its body, without markup", async () => {
    const details = { title: "Pier shut", url: "https://example.org/7", author: "Ada", date: "2026-03-18T09:00:00Z" };
    const fields = { labels: ["storm", "repairs"], comment_count: 0, resolved: false };
    const found = await readEntry({
      ...details,
      fields,
      html: "<p>Until <b>Friday</b>.</p><script>x()</script>",
      text: "Until…",
    });
    expect(found.analyzer).toBe("Entry");
    expect(Object.keys(found.steps)).toEqual(["entry", "text"]);
    expect(found.steps.entry).toEqual({ ...details, fields });
    expect(found.text.split("\n")).toEqual([
      ...["Pier shut", "Author: Ada", "Date: 2026-03-18T09:00:00Z", "URL: https://example.org/7"],
      ...["Labels: storm; repairs", "Comment count: 0", "Resolved: no", "", "Until Friday."],
    ]);
  });

  test("keeps a text body as it was written", async () => {
    expect((await readEntry({ title: null, text: "if a <b> c\n  then d" })).text).toBe("if a <b> c\n  then d");
  });

  test("says what is wrong with it", async () => {
    expect((await readEntry({ title: 7 })).errors.entry).toMatch(
      /^The entry is damaged: .*expected string.* at title\.$/,
    );
    expect((await read("item.xixo.json", '{"title":')).errors.text).toBe("The entry is damaged: it is not JSON.");
  });
});
