import { describe, expect, test } from "@jest/globals";
import { notion } from "../../src/resources/notion/index.ts";
import { connected } from "../support/connections.ts";
import { block, paragraph, rich, startNotion } from "../support/notion-server.ts";
import { NEVER, walked } from "../support/source-contract.ts";
import { contentsOf, knowing, walkOn } from "../support/stand-in.ts";

async function workspace(pages = 0) {
  const server = await startNotion();
  server.put(Object.fromEntries(Array.from({ length: pages }, (_, n) => [`page${n}`, "text"])));
  return { server, ...connected(notion, server.settings) };
}

describe("a Notion record", () => {
  test("holds its page's blocks in order, nested ones too, but not those of its subpages", async () => {
    const { server, source } = await workspace();
    const { id } = server.save("Refit", [
      block("toggle", { rich_text: rich("Hull") }, [
        block("to_do", { rich_text: rich("Sand"), checked: true }, [paragraph("Twice")]),
        block("bulleted_list_item", { rich_text: rich("Paint") }),
      ]),
      block("table", {}, [block("table_row", { cells: [rich("Primer"), rich("40")] })]),
      block("image", { caption: rich("The keel"), file: { url: "https://files.example/signed" } }),
      block("child_page", { title: "Engine" }, [paragraph("Apart")]),
      block("synced_block", {}, "hidden"),
    ]);
    expect(contentsOf(await source.find(id)).text.split("\n")).toEqual([
      ...["Hull", "  [x] Sand", "    Twice", "  - Paint", "Primer\t40", "The keel", "Engine"],
      "[Notion does not give the blocks in here to this integration.]",
    ]);
  });

  test("holds more than a page of blocks", async () => {
    const { server, source } = await workspace();
    const lines = Array.from({ length: 150 }, (_, n) => `Line ${n}`);
    const { id } = server.save(
      "Log",
      lines.map((line) => paragraph(line)),
    );
    expect(contentsOf(await source.find(id)).text).toBe(lines.join("\n"));
  });

  test("holds its page's properties", async () => {
    const { server, source } = await workspace();
    const of = (type, value) => ({ type, [type]: value });
    const { id } = server.save("Refit", [], {
      ...{ Cost: of("number", 0), Paid: of("checkbox", false), Stage: of("status", { name: "Open" }) },
      ...{ Parts: of("multi_select", [{ name: "Hull" }, { name: "Mast" }]), Kind: of("select", null) },
      ...{ When: of("date", { start: "2024-05-01", end: "2024-05-09" }), Note: of("rich_text", []) },
      ...{ Job: of("unique_id", { prefix: "R", number: 7 }), Boat: of("relation", [{ id: "1" }]) },
      ...{ Late: of("formula", of("string", "no")), Crew: of("rollup", of("array", [of("title", rich("Omar"))])) },
    });
    expect(contentsOf(await source.find(id)).fields).toEqual({
      ...{ Cost: 0, Paid: false, Stage: "Open", Parts: ["Hull", "Mast"], When: "2024-05-01 to 2024-05-09" },
      ...{ Job: "R-7", Late: "no", Crew: "Omar" },
    });
  });

  test("is found by its id or its link, until it is in the trash", async () => {
    const { server, source } = await workspace();
    const { id, url } = server.save("Refit", []);
    const peeked = `https://www.notion.so/Jobs-${"a".repeat(32)}?p=${id.replaceAll("-", "")}&pm=s`;
    for (const given of [id, `${url}?pvs=4#${"b".repeat(32)}`, peeked]) {
      expect(await source.find(given)).toMatchObject({ path: id, title: "Refit" });
    }
    server.remove("Refit");
    for (const given of [id, "c".repeat(32), "Refit"]) expect(await source.find(given)).toBeUndefined();
  });
});

describe("a walk of Notion", () => {
  test("sees a second edit within the same minute", async () => {
    const { server, source } = await workspace();
    server.save("Refit", [paragraph("Sand")]);
    const { entries } = await walked(source);
    server.now += 20_000;
    server.save("Refit", [paragraph("Paint")]);
    server.later();
    expect((await walkOn(source, { known: knowing(entries) })).entries.map(contentsOf)).toMatchObject([
      { text: "Paint" },
    ]);
  });

  test("lists a page that moves to the front while it goes on", async () => {
    const { server, source } = await workspace(103);
    const { paths, complete } = await walkOn(source, {}, () => server.save("page0", []));
    expect([new Set(paths).size, complete]).toEqual([103, true]);
  });

  test("starts again when its cursor has expired, and waits out a rate limit", async () => {
    const { server, source } = await workspace(2);
    server.next.push({ status: 429, headers: { "retry-after": "0" } });
    expect((await walked(source, { cursor: { next: "expired", startedAt: server.now } })).paths).toHaveLength(2);
  });

  test("is not complete when Notion cuts its search short", async () => {
    const { server, source } = await workspace(3);
    server.searchLimit = 2;
    expect(await walked(source)).toMatchObject({ complete: false, problem: expect.stringContaining("most recently") });
  });
});

test("a check of Notion says when nothing is shared", async () => {
  expect(await (await workspace()).check(NEVER)).toBe("No page is shared with the integration yet.");
});
