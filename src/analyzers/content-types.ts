import { extname } from "node:path/posix";
import { fileTypeFromBuffer } from "file-type";
import mime from "mime";
import { headOf, looksPrintable } from "./decoding.ts";

export const UNKNOWN_TYPE = "application/octet-stream";

/** Wrappers that many formats share, so finding one says less than the extension did. */
const CONTAINERS = ["application/zip", "application/x-cfb", "image/tiff"];
/** Formats that start out as printable text, with a signature that ordinary text does not have by chance. */
const PRINTABLE_SIGNATURES = ["application/pdf", "application/rtf"];

/** The content type by extension, or else the declared one if it is a known type. */
export function contentTypeOf(path: string, declared = ""): string {
  return mime.getType(extname(path)) ?? mime.getType(mime.getExtension(declared) ?? "") ?? UNKNOWN_TYPE;
}

export const extensionFor = (type: string): string => mime.getExtension(type) ?? "bin";

/** The type that a file's first bytes show, if they show one. */
export async function sniff(head: Uint8Array): Promise<string | undefined> {
  const found = (await fileTypeFromBuffer(head).catch(() => undefined))?.mime;
  return found && (PRINTABLE_SIGNATURES.includes(found) || !looksPrintable(head)) ? found : undefined;
}

/** The type to read a file as: the one that its name gave, unless its bytes plainly say otherwise. */
export async function typeToReadAs(path: string, named: string): Promise<string> {
  const found = await sniff(await headOf(path));
  if (!found) return named;
  const nameRulesOutContainer = /^text\/|^message\/|\/(octet-stream|pdf|jpeg|png)$/.test(named);
  return CONTAINERS.includes(found) && !nameRulesOutContainer ? named : found;
}
