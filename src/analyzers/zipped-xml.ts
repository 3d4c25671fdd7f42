// The XML parts of a zipped document. The parser expands no declared entity and follows no link.
import { posix } from "node:path";
import { unescape } from "node:querystring";
import { decodeMarkup } from "./charsets.ts";
import { requireWithin } from "./limits.ts";
import type { Zip } from "./zip.ts";

export type Attributes = Record<string, string | undefined>;

/** Elements are named without their prefix, which every program chooses for itself. */
interface Visitor {
  open(name: string, attributes: Attributes, prefixed: string): void;
  text(text: string): void;
  close(): void;
}

export interface Element {
  name: string;
  attributes: Attributes;
  /** All the text within it, on one line. */
  text: string;
}

export async function visit(bytes: Buffer, visitor: Visitor): Promise<void> {
  const { Parser } = await import("htmlparser2");
  let depth = 0;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        requireWithin("levels of nesting", ++depth);
        visitor.open(name.slice(name.indexOf(":") + 1), attributes, name);
      },
      ontext: (text) => visitor.text(text),
      onclosetag() {
        depth--;
        visitor.close();
      },
    },
    { xmlMode: true },
  );
  parser.end(decodeMarkup(bytes));
}

/** Every element of a small part, such as a manifest, in the order that they open. */
export async function elementsOf(bytes: Buffer): Promise<Element[]> {
  const [all, open]: [Element[], Element[]] = [[], []];
  await visit(bytes, {
    open(name, attributes) {
      const element = { name, attributes, text: "" };
      all.push(element);
      open.push(element);
    },
    text(text) {
      for (const element of open) element.text += text;
    },
    close: () => open.pop(),
  });
  return all.map((element) => ({ ...element, text: element.text.replace(/\s+/g, " ").trim() }));
}

/** The elements of a part that a document may do without. */
export const optionalElements = async (zip: Zip, part: string): Promise<Element[]> =>
  zip.has(part) ? elementsOf(await zip.bytes(part)) : [];

/** The part that a link in another part names. Links should be percent-encoded, and often are not. */
export function linkedPart(zip: Zip, from: string, link: string): string {
  const resolve = (path: string) => posix.resolve("/", posix.dirname(from), path.replaceAll("\\", "/")).slice(1);
  return zip.has(resolve(link)) ? resolve(link) : resolve(unescape(link.replace(/#.*/s, "")));
}
