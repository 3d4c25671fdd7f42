import { readFile } from "node:fs/promises";
import type { Section } from "../../catalog/text.ts";
import type { Input } from "../analyzer.ts";
import { headOf } from "../decoding.ts";
import { requireWithin } from "../limits.ts";
import { isZip, withZip } from "../zip.ts";
import { readOfficeXml } from "./office-xml.ts";
import { readOpenDocument } from "./open-document.ts";
import { documentSections } from "./stories.ts";
import { readUnzipped } from "./unzipped.ts";
import { readWordBinary } from "./word-binary.ts";

const COMPOUND_FILE = "d0cf11e0";

/** The bytes choose the reader, because people change one of these extensions to another to get a file accepted. */
export async function readDocument({ path, size }: Input): Promise<Section[]> {
  if (size === 0) throw new Error("The file is empty.");
  const head = await headOf(path);
  if (isZip(head))
    return withZip(path, (zip) =>
      zip.has("mimetype") || zip.has("content.xml") ? readOpenDocument(zip) : readOfficeXml(zip),
    );
  requireWithin("bytes in a document", size);
  const bytes = await readFile(path);
  const blocks = head.toString("hex", 0, 4) === COMPOUND_FILE ? readWordBinary(bytes) : await readUnzipped(bytes);
  if (!blocks) throw new Error("The file is named as a document, but is in no format that xixo reads.");
  return documentSections(blocks);
}
