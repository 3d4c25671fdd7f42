// A stand-in for Notion's API: search, pages and the children of blocks.
import { randomUUID } from "node:crypto";
import { startStandIn } from "./stand-in.ts";

const TOKEN = "ntn_harbour0123456789";

const refusal = (status, code) => ({ status, body: { object: "error", status, code, message: code } });
export const rich = (text) => [{ type: "text", plain_text: text }];
export const block = (type, fields, children?) => ({ type, [type]: fields, children });
export const paragraph = (text, children?) => block("paragraph", { rich_text: rich(text) }, children);

export async function startNotion() {
  const pages = new Map();
  const children = new Map();

  function paged(all, { start_cursor, page_size }, more = {}) {
    const start = start_cursor ? all.findIndex(({ id }) => id === start_cursor) : 0;
    if (start < 0 || page_size > 100) return refusal(400, "validation_error");
    const end = start + Number(page_size ?? 100);
    const next_cursor = all[end]?.id ?? null;
    return { body: { object: "list", results: all.slice(start, end), next_cursor, has_more: !!next_cursor, ...more } };
  }

  function search(asked) {
    const all = [...pages.values()].filter(({ in_trash }) => !in_trash).reverse();
    const type = all.length > notion.searchLimit ? "incomplete" : "complete";
    return paged(all.slice(0, notion.searchLimit), asked, { request_status: { type } });
  }

  const server = await startStandIn(({ path, query, headers, body }) => {
    if (headers.authorization !== `Bearer ${TOKEN}`) return refusal(401, "unauthorized");
    if (!headers["notion-version"]) return refusal(400, "missing_version");
    const [, , kind, id] = path.split("/");
    if (kind === "search") return search(JSON.parse(body));
    const page = [...pages.values()].find((one) => one.id === id);
    if (kind === "pages" && page) return { body: page };
    return kind === "blocks" && children.has(id) ? paged(children.get(id), query) : refusal(404, "object_not_found");
  });

  /** Children of "hidden" stand for those that the integration may not see. */
  function saveBlocks(parent, blocks) {
    const saved = blocks.map(({ children: nested, ...rest }) => {
      const id = randomUUID();
      if (Array.isArray(nested)) saveBlocks(id, nested);
      return { object: "block", id, has_children: Boolean(nested), ...rest };
    });
    children.set(parent, saved);
  }

  function save(title, blocks, properties = {}) {
    const id = pages.get(title)?.id ?? randomUUID();
    const last_edited_time = new Date(server.now - (server.now % 60_000)).toISOString();
    pages.delete(title);
    pages.set(title, {
      ...{ object: "page", id, in_trash: false, created_time: "2024-01-05T10:00:00.000Z", last_edited_time },
      url: `https://www.notion.so/${title}-${id.replaceAll("-", "")}`,
      properties: { Name: { type: "title", title: rich(title) }, ...properties },
    });
    saveBlocks(id, blocks);
    return pages.get(title);
  }

  const notion = Object.assign(server, {
    settings: { base_url: server.url, token: TOKEN },
    searchLimit: Infinity,
    save,
    put(texts) {
      for (const [title, text] of Object.entries(texts)) save(title, [paragraph(text)]);
      server.later();
    },
    remove: (title) => (pages.get(title).in_trash = true),
    restore: (title) => (pages.get(title).in_trash = false),
    reads: () => server.count(/children$/),
  });
  return notion;
}
