import { createHash } from "node:crypto";
import { startStandIn } from "./stand-in.ts";

export const rssWith = (items, declaration = "") =>
  `${declaration}<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
    xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Harbour news</title>${items}</channel></rss>`;

/** Serves what was `put` as RSS, with an ETag. */
export async function startFeed() {
  const items = new Map();
  let reads = 0;
  const server = await startStandIn(({ headers }) => {
    const listed = [...items].map(([id, text]) => `<item><guid>${id}</guid><description>${text}</description></item>`);
    const body = rssWith(listed.reverse().join(""));
    const etag = `"${createHash("sha1").update(body).digest("hex")}"`;
    if (headers["if-none-match"] === etag) return { status: 304 };
    reads++;
    return { headers: { etag }, body };
  });
  return Object.assign(server, {
    settings: { url: `${server.url}/feed.xml` },
    put: (texts) => Object.entries(texts).forEach(([id, text]) => items.set(id, text)),
    remove: (id) => items.delete(id),
    reads: () => reads,
  });
}
