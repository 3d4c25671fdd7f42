import { extname } from "node:path/posix";
import { Mime } from "mime";
import otherTypes from "mime/types/other.js";
import standardTypes from "mime/types/standard.js";
import { headOf } from "./decoding.ts";
import { compoundType, isPlainText, sniff, textType } from "./signatures.ts";

export const UNKNOWN_TYPE = "application/octet-stream";
export const PAGE_TYPE = "application/vnd.xixo.page";
export const ENTRY_TYPE = "application/vnd.xixo.entry+json";

/** The files that xixo makes end in a common extension, so that other programs can open them too. */
const OWN_ENDINGS = { ".xixo.png": PAGE_TYPE, ".xixo.json": ENTRY_TYPE };

const CAMERA_RAW = {
  "image/x-adobe-dng": ["dng"],
  "image/x-canon-cr2": ["cr2"],
  "image/x-canon-cr3": ["cr3"],
  "image/x-canon-crw": ["crw"],
  "image/x-fujifilm-raf": ["raf"],
  "image/x-hasselblad-3fr": ["3fr"],
  "image/x-kodak-dcr": ["kdc"],
  "image/x-leica-rwl": ["rwl"],
  "image/x-minolta-mrw": ["mrw"],
  "image/x-nikon-nef": ["nef", "nrw"],
  "image/x-olympus-orf": ["orf"],
  "image/x-panasonic-rw2": ["rw2"],
  "image/x-pentax-pef": ["pef"],
  "image/x-phaseone-iiq": ["iiq"],
  "image/x-samsung-srw": ["srw"],
  "image/x-sigma-x3f": ["x3f"],
  "image/x-sony-arw": ["arw", "sr2"],
};

const UNREGISTERED = {
  "application/gzip": ["gz", "tgz"],
  "application/mbox": ["mbox", "mbx"],
  "application/vnd.ms-outlook": ["msg", "oft"],
  "application/vnd.ms-tnef": ["tnef"],
  "application/x-ndjson": ["jsonl", "ndjson"],
  "audio/ape": ["ape"],
  "audio/wavpack": ["wv"],
  "image/heif": ["heif", "hif"],
  "text/tab-separated-values": ["tsv", "tab"],
};

const types = new Mime(standardTypes, otherTypes).define({ ...CAMERA_RAW, ...UNREGISTERED }, true);

/** Wrappers that many formats share, so finding one says less than the extension did. */
const CONTAINERS = ["application/zip", "application/x-cfb", "image/tiff"];
const NEVER_IN_A_CONTAINER = /^(text|message|audio|video)\/|\/(octet-stream|pdf|jpeg|png|gif|webp|heic|gzip)$/;
const COMPOUND = /\/(msword|vnd\.ms-(excel|powerpoint|outlook))$/;
/** Text under such a name is something else: TypeScript named .ts, a playlist, an error page saved as a PDF. */
const NEVER_TEXT = /^(audio|video)\/|^image\/(?!svg)|\/(pdf|zip|gzip|vnd\.ms-outlook)$/;

export const isCameraRaw = (type: string): boolean => type in CAMERA_RAW;

/** The content type by extension, or else the declared one if it is a known type. */
export function contentTypeOf(path: string, declared = ""): string {
  const own = Object.entries(OWN_ENDINGS).find(([ending]) => path.toLowerCase().endsWith(ending))?.[1];
  return own ?? types.getType(extname(path)) ?? types.getType(types.getExtension(declared) ?? "") ?? UNKNOWN_TYPE;
}

/** The patterns that take in a content type: itself, its family and all. */
export const patternsFor = (type: string): string[] => [type, type.replace(/\/.*/, "/*"), "*/*"];

export const extensionFor = (type: string): string => types.getExtension(type) ?? "bin";

/** The type to read a file as: the one that its name gave, unless its bytes plainly say otherwise. */
export async function typeToReadAs(path: string, named: string): Promise<string> {
  if (named === PAGE_TYPE) {
    const type = await typeToReadAs(path, UNKNOWN_TYPE);
    return type === "image/png" ? named : type;
  }
  const head = await headOf(path);
  const found = await sniff(path, head);
  if (!found) return head.length > 0 && isPlainText(head) ? typeOfText(head, named) : named;

  // The names inside a compound file can be those of an object embedded in it, so they do not overrule its own name.
  const inner = found === "application/x-cfb" && !COMPOUND.test(named) ? await compoundType(path, head) : undefined;
  return inner ?? (CONTAINERS.includes(found) && !NEVER_IN_A_CONTAINER.test(named) ? named : found);
}

function typeOfText(head: Buffer, named: string): string {
  const found = textType(head);
  if (named === UNKNOWN_TYPE) return found ?? named;
  if (named === "application/mbox" && found === "message/rfc822") return found;
  return NEVER_TEXT.test(named) ? (found ?? "text/plain") : named;
}
