// The items of a feed in any of its four formats, as records.
import type { AnyFeed, AtomFeed, JsonFeed, RssFeed } from "feedsmith";
import { decodeDeclared, decodeMarkup } from "../../analyzers/charsets.ts";
import { htmlToText } from "../../analyzers/html.ts";
import { filled } from "../../analyzers/records.ts";
import { type Contents, hashOf } from "../web-api/records.ts";

type Texts = (string | undefined)[] | undefined;

interface Item extends Pick<Contents, "html" | "text"> {
  id?: string;
  title?: string;
  link?: string;
  date?: string;
  authors: Texts;
  categories: Texts;
  attachments: Texts;
}

const fromRss = (item: RssFeed.Item<string>): Item => ({
  id: item.guid?.value,
  title: item.title,
  link: item.link ?? (/^https?:/.test(item.guid?.value ?? "") ? item.guid?.value : undefined),
  date: item.pubDate ?? item.dc?.dates?.[0],
  html: item.content?.encoded ?? item.description ?? item.media?.description?.value,
  authors: item.dc?.creators ?? item.authors?.map(({ name, email }) => name ?? email) ?? [item.itunes?.author],
  categories: item.categories?.map(({ name }) => name) ?? item.dc?.subjects,
  attachments: item.enclosures?.map(({ url }) => url),
});

function fromAtom(entry: AtomFeed.Entry<string>, feed: AtomFeed.Feed<string>): Item {
  const links = (kind: string) => entry.links?.filter(({ rel = "alternate" }) => rel === kind).map(({ href }) => href);
  const body = entry.content?.value ? entry.content : entry.summary;
  return {
    id: entry.id,
    title: entry.title?.value,
    link: links("alternate")?.[0],
    date: entry.published ?? entry.updated,
    // YouTube gives a video's description only as Media RSS.
    [body?.type?.includes("html") ? "html" : "text"]: body?.value ?? entry.media?.groups?.[0]?.description?.value,
    authors: (entry.authors ?? feed.authors)?.map(({ name }) => name),
    categories: entry.categories?.map(({ label, term }) => label ?? term),
    attachments: links("enclosure"),
  };
}

const fromJson = (item: JsonFeed.Item<string>, feed: JsonFeed.Feed<string>): Item => ({
  id: item.id,
  title: item.title,
  link: item.url ?? item.external_url,
  date: item.date_published ?? item.date_modified,
  html: item.content_html,
  text: item.content_text ?? item.summary,
  authors: (item.authors ?? feed.authors)?.map(({ name }) => name),
  categories: item.tags,
  attachments: item.attachments?.map(({ url }) => url),
});

function itemsIn({ format, feed }: AnyFeed): Item[] | undefined {
  if (format === "atom") return feed.entries?.map((entry) => fromAtom(entry, feed));
  if (format === "json") return feed.items?.map((item) => fromJson(item, feed));
  return feed.items?.map(fromRss);
}

/** A date without a zone would be read in this machine's, and one such as 01/02/2024 in two ways. They stay as written. */
function dateOf(written = ""): string | undefined {
  const isPlain = /^(\d{4}-|.*[a-z]{3}.*\d:).*(Z|GMT|UTC?|[ECMP][SD]T|[+-]\d\d:?\d\d)$/i.test(written);
  return isPlain && Date.parse(written) ? new Date(written).toISOString() : written || undefined;
}

/** Many feeds escape a title twice, whatever type they give it. */
const titleOf = (title = "") => (/&#?\w+;|<\/\w+>/.test(title) ? htmlToText(title) : title);

/** Servers often put their default charset on every file, so the feed's own declaration comes first. */
function decoded(bytes: Buffer, contentType: string): string {
  if (/^\s*<\?xml[^>]*encoding/.test(bytes.toString("latin1", 0, 200))) return decodeMarkup(bytes);
  return decodeDeclared(bytes, /charset="?([\w:.-]+)/i.exec(contentType)?.[1]);
}

export async function readFeed(bytes: Buffer, contentType: string, url: string) {
  const { parseFeed } = await import("feedsmith");
  const parsed = parseFeed(decoded(bytes, contentType));
  const items = itemsIn(parsed) ?? [];
  const home = URL.parse((parsed.format === "atom" && parsed.feed.xml?.base) || url, url) ?? undefined;

  // Some feeds give every item the same id, or no id and the same link.
  const uses = new Map<string | undefined, number>();
  for (const { id, link } of items) uses.set(id ?? link, (uses.get(id ?? link) ?? 0) + 1);
  function pathOf({ id, link, title, date, html, text }: Item) {
    const name = id ?? link;
    return hashOf(name && uses.get(name) === 1 ? name : [name, link, date, title ?? html ?? text]);
  }

  async function contentsOf({ title, link, date, html, text, authors, categories, attachments }: Item) {
    const url = link && URL.parse(link, home?.href)?.href;
    const given = (texts: Texts) => texts?.flatMap((one) => one ?? []) ?? [];
    return {
      title: (await titleOf(title)) || undefined,
      url: url && /^https?:/.test(url) ? url : undefined,
      author: given(authors).join(", ") || undefined,
      ...{ date: dateOf(date), html, text },
      fields: filled({ categories: given(categories), attachments: given(attachments) }),
    };
  }

  const byPath = new Map(items.toReversed().map((item) => [pathOf(item), item]));
  return Promise.all(
    [...byPath].map(async ([path, item]) => ({ path, id: item.id, contents: await contentsOf(item) })),
  );
}
