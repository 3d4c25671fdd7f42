import { posix } from "node:path";
import slugify from "@sindresorhus/slugify";
import { Refusal } from "../catalog/refusal.ts";

const MAX_PATH_BYTES = 900;
const MAX_STEM = 180;
/** What most file systems allow in one name. */
const MAX_NAME_BYTES = 255;

/** A relative path that cannot point outside the place where it is stored. It may be empty. */
export function cleanPath(path: string): string {
  return path
    .toWellFormed()
    .replace(/\p{Cc}/gu, "")
    .split(/[/\\]/)
    .filter((segment) => !["", ".", ".."].includes(segment.trim()))
    .join("/");
}

export function usablePath(given: string): string {
  const path = cleanPath(given);
  if (!path) throw new Refusal("invalid", "unusable_path", "Nothing usable is left of the path after cleaning it.");
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) {
    throw new Refusal("invalid", "path_too_long", `The path is longer than ${MAX_PATH_BYTES} bytes.`);
  }
  return path;
}

export const stemOf = (name: string) => slugify(name, { decamelize: false }).slice(0, MAX_STEM).replace(/-$/, "");

/** A path such as notes/20270104T170057-shopping-list.md. A `copy` number tells apart two in the same second. */
export function timedPath(folder: string, stem: string, extension: string, at: Date, copy: number): string {
  const time = at.toISOString().replace(/[-:]|\..*/g, "");
  return `${folder}/${time}-${stem}${copy > 1 ? `-${copy}` : ""}.${extension}`;
}

export const notePath = (title: string, at: Date, copy: number) =>
  timedPath("notes", stemOf(title) || "note", "md", at, copy);

/** The paths to try for a feed's file, best first and without end: its own, then with the feed's id in the name. */
export function* storagePaths(path: string, feedId: number): Generator<string> {
  const folders = path.split("/").map((segment) => fitted(segment));
  const name = posix.basename(path);
  const inFolder = (file: string) => [...folders.slice(0, -1), file].join("/");
  yield inFolder(fitted(name));
  yield inFolder(fitted(name, `-${feedId}`));
  // A file stands where one of its folders would be, or the file system refuses one of its characters.
  const plain = name.replace(/[^\w.-]+/g, "_");
  for (let copy = 1; ; copy++) yield fitted(plain, `-${feedId}-${copy}`);
}

/** A name with `suffix` before its extension, shortened to what a file system takes. */
function fitted(name: string, suffix = ""): string {
  const extension = /(?<=.)\.[^.]{1,16}$/u.exec(name)?.[0] ?? "";
  const stem = name.slice(0, name.length - extension.length);
  const room = new Uint8Array(MAX_NAME_BYTES - Buffer.byteLength(suffix + extension));
  return stem.slice(0, new TextEncoder().encodeInto(stem, room).read) + suffix + extension;
}
