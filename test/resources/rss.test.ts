import { describe, expect, test } from "@jest/globals";
import iconv from "iconv-lite";
import { createNetwork } from "../../src/net/network.ts";
import { rss } from "../../src/resources/rss/index.ts";
import { connected } from "../support/connections.ts";
import { rssWith, startFeed } from "../support/feed-server.ts";
import { NEVER, walked, whyUnreachable } from "../support/source-contract.ts";
import { contentsOf, startStandIn } from "../support/stand-in.ts";

async function serving(body, headers = {}) {
  const server = await startStandIn(() => ({ body, headers }));
  return { server, ...connected(rss, { url: `${server.url}/news/feed?key=hush` }) };
}
const recordsIn = async (body, headers?) =>
  (await walked((await serving(body, headers)).source)).entries.map(contentsOf);

describe("a feed's item", () => {
  test("is read from RSS, with its whole content ahead of its description", async () => {
    const item = `<item><title>Dredging &amp;#8211; 3 &lt; 4</title><link>https://port.example/dredging</link>
      <dc:creator>Inès</dc:creator><pubDate>Mon, 01 Jan 2024 10:00:00 +0200</pubDate><category>Works</category>
      <description>It starts…</description><content:encoded><![CDATA[<p>It starts in May.</p>]]></content:encoded>
      <enclosure url="https://port.example/talk.mp3" type="audio/mpeg" length="1"/></item>`;
    expect(await recordsIn(rssWith(item))).toEqual([
      {
        ...{ title: "Dredging – 3 < 4", url: "https://port.example/dredging", author: "Inès" },
        ...{ date: "2024-01-01T08:00:00.000Z", html: "<p>It starts in May.</p>" },
        fields: { categories: ["Works"], attachments: ["https://port.example/talk.mp3"] },
      },
    ]);
  });

  test("is read from Atom, where text is not markup and links may be relative", async () => {
    const atom = `<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://port.example/news/">
      <author><name>Omar</name></author><entry><id>urn:1</id><title type="html">&lt;b&gt;Tides&lt;/b&gt;</title>
      <link rel="edit" href="edit"/><link href="tides"/><updated>2024-02-03T04:05:06Z</updated>
      <summary>Use &lt;depth&gt;</summary></entry></feed>`;
    expect(await recordsIn(atom)).toMatchObject([
      { title: "Tides", url: "https://port.example/news/tides", author: "Omar", text: "Use <depth>" },
    ]);
  });

  test("is read from JSON Feed and from RSS 1.0", async () => {
    const items = [{ id: 7, title: "Fog", content_text: "Until noon.", tags: ["weather"] }];
    expect(await recordsIn({ version: "https://jsonfeed.org/version/1.1", title: "News", items })).toEqual([
      { title: "Fog", text: "Until noon.", fields: { categories: ["weather"] } },
    ]);
    const rdf = `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">
      <channel><title>News</title></channel><item><title>Ice</title><description>Thin.</description></item></rdf:RDF>`;
    expect(await recordsIn(rdf)).toMatchObject([{ title: "Ice", html: "Thin." }]);
  });

  test.each(["01/02/2024", "Mon, 01 Jan 2024 10:00:00", "lun., 01 janv. 2024 10:00:00 CET"])(
    "keeps the date %s as it was written",
    async (date) => {
      expect(await recordsIn(rssWith(`<item><pubDate>${date}</pubDate></item>`))).toMatchObject([{ date }]);
    },
  );

  test.each([
    ["its declaration", "koi8-r", '<?xml version="1.0" encoding="KOI8-R"?>', "text/xml; charset=iso-8859-1"],
    ["its content type", "win1251", "", "text/xml; charset=windows-1251"],
    ["a byte order mark", "utf16", '<?xml version="1.0" encoding="UTF-16"?>', "text/xml"],
  ])("is decoded by %s", async (_, charset, declaration, type) => {
    const bytes = iconv.encode(rssWith("<item><title>Гавань</title></item>", declaration), charset);
    expect(await recordsIn(bytes, { "content-type": type })).toMatchObject([{ title: "Гавань" }]);
  });

  test("is a record of its own even when it shares its id or has none, unless it is a copy", async () => {
    const items = ["a", "b", "b"].map((title) => `<item><guid>1</guid><title>${title}</title></item>`);
    const records = await recordsIn(rssWith(`${items.join("")}<item><title>c</title></item>`));
    expect(records.map(({ title }) => title).sort()).toEqual(["a", "b", "c"]);
  });

  test("is found by its path, its id or its link", async () => {
    const { source } = await serving(rssWith("<item><guid>n-1</guid><link>https://port.example/1</link></item>"));
    const [entry] = (await walked(source)).entries;
    for (const given of [entry.path, "n-1", " https://port.example/1 "])
      expect(await source.find(given)).toEqual(entry);
    expect(await source.find("n-2")).toBeUndefined();
  });
});

describe("a feed", () => {
  test("is asked for only if it has been modified", async () => {
    const modified = "Fri, 01 Mar 2024 08:00:00 GMT";
    const { server, source } = await serving(rssWith("<item><title>a</title></item>"), { "last-modified": modified });
    const { since } = await walked(source);
    server.next.push({ status: 304 });
    expect(await walked(source, { since })).toMatchObject({ paths: [], since, complete: false });
    expect(server.requests[1].headers["if-modified-since"]).toBe(modified);
  });

  test("does not say that an item which dropped off it is gone", async () => {
    const feed = await startFeed();
    const { source } = connected(rss, feed.settings);
    feed.put({ one: "walrus", two: "pelican" });
    const { since } = await walked(source);
    feed.remove("one");
    const { complete, pages } = await walked(source, { since });
    expect([complete, pages.map(({ entries, gone }) => [entries.length, gone])]).toEqual([false, [[1, undefined]]]);
  });

  test("is walked from its start when it has changed since the cursor was saved", async () => {
    const feed = await startFeed();
    const { source } = connected(rss, feed.settings);
    feed.put(Object.fromEntries(Array.from({ length: 101 }, (_, n) => [`item${n}`, "text"])));
    const [{ cursor }] = (await walked(source)).pages;
    feed.remove("item0");
    expect((await walked(source, { cursor })).paths).toHaveLength(100);
  });

  test("is followed to another origin, if that passes the address check", async () => {
    const { server: moved } = await serving(rssWith("<item><title>a</title></item>"));
    const { url } = await startStandIn(() => ({ status: 301, headers: { location: moved.url } }));
    const network = createNetwork({ privateOrigins: [url] });
    expect(await whyUnreachable(walked(connected(rss, { url }, network).source))).toContain("private or reserved");
    expect((await walked(connected(rss, { url }).source)).paths).toHaveLength(1);
  });

  test.each([
    ["<html><body>Sign in</body></html>", "did not send a well-formed RSS, Atom or JSON feed."],
    [rssWith("<item><title>a</title></item>").slice(0, -30), "did not send a well-formed RSS, Atom or JSON feed."],
    [Buffer.alloc(21 * 2 ** 20), "sent more than 20 MB."],
  ])("that cannot be read is unreachable, and its address's key is not shown (%#)", async (body, why) => {
    const { server, check } = await serving(body);
    expect(await whyUnreachable(check(NEVER))).toBe(`${server.url} ${why}`);
  });
});
