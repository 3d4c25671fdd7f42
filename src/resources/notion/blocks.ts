// A page's blocks as lines of text, with nested blocks indented.
import type { BlockObjectResponse as Block, Client, RichTextItemResponse as RichText } from "@notionhq/client";
import { joined } from "../../analyzers/records.ts";
import { absentOn } from "../web-api/failures.ts";

/** Every kind of block keeps its words under a few of these names, so a kind that Notion adds is read too. */
interface Words {
  rich_text?: RichText[];
  caption?: RichText[];
  cells?: RichText[][];
  title?: string | RichText[];
  checked?: boolean;
  expression?: string;
  name?: string;
  url?: string;
  external?: { url: string };
}

/** A synced block can hold a copy of itself. */
const MAX_DEPTH = 20;
/** These are records of their own. */
const APART = ["child_page", "child_database"];
/** These only arrange their children. */
const LAYOUTS = ["column_list", "column", "synced_block", "table"];

export const plain = (pieces: RichText[] = []) => pieces.map(({ plain_text }) => plain_text).join("");

function lineOf(block: Block): string {
  const words = (block as unknown as Record<string, Words | undefined>)[block.type] ?? {};
  const { rich_text, caption, cells, title, checked, expression, name, url, external } = words;
  if (cells) return cells.map((cell) => plain(cell)).join("\t");
  const mark = checked === undefined ? block.type.endsWith("list_item") && "-" : checked ? "[x]" : "[ ]";
  const heading = typeof title === "string" ? title : plain(title);
  // The link to a file that Notion hosts is left out: it is signed, and expires in an hour.
  return joined(" ", [mark, heading, plain(rich_text), expression, name, plain(caption), url ?? external?.url]);
}

export async function* linesOf(client: Client, block_id: string, depth = 0, indent = ""): AsyncGenerator<string> {
  const { isFullBlock, iteratePaginatedAPI } = await import("@notionhq/client");
  for await (const block of iteratePaginatedAPI(client.blocks.children.list, { block_id, page_size: 100 })) {
    if (!isFullBlock(block)) continue;
    const line = lineOf(block);
    if (line) yield indent + line;
    if (!block.has_children || APART.includes(block.type)) continue;
    if (depth === MAX_DEPTH) {
      yield `${indent}[The blocks in here are nested too deeply to keep.]`;
      continue;
    }
    try {
      yield* linesOf(client, block.id, depth + 1, LAYOUTS.includes(block.type) ? indent : `${indent}  `);
    } catch (error) {
      // A synced block's original may be on a page that is not shared, and the API refuses some kinds of block.
      absentOn(400, 403, 404)(error);
      yield `${indent}[Notion does not give the blocks in here to this integration.]`;
    }
  }
}
