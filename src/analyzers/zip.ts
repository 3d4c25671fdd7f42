import { isAscii, isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { Entry, ZipFile } from "yauzl";
import { decode } from "./decoding.ts";
import { requireWithin } from "./limits.ts";

/** A document that is a zip of parts, such as a .docx or an EPUB. Names are matched in any letter case. */
export interface Zip {
  names: string[];
  has(name: string): boolean;
  stream(name: string): Promise<Readable>;
  bytes(name: string): Promise<Buffer>;
  close(): void;
}

const END_RECORD = { signature: Buffer.from("504b0506", "hex"), size: 22, within: 65_536 };
// Nothing is unpacked by name, so names are decoded here without the check that they would be safe for that.
const OPTIONS = { decodeStrings: false, autoClose: false };

export const isZip = (head: Buffer) => head.toString("latin1", 0, 4) === "PK\x03\x04";

/** Web servers leave a line end or a whole page after a download. Office overlooks that, and yauzl does not. */
async function openIgnoringTail(path: string, size: number): Promise<ZipFile> {
  const { default: yauzl } = await import("yauzl");
  const start = Math.max(0, size - END_RECORD.within);
  const tail = await buffer(createReadStream(path, { start }));
  const record = tail.lastIndexOf(END_RECORD.signature);
  if (record < 0) throw new Error("The zip has no end record.");
  const end = start + record + END_RECORD.size + tail.readUInt16LE(record + END_RECORD.size - 2);
  class Reader extends yauzl.RandomAccessReader {
    override _readStreamForRange = (from: number, to: number) => createReadStream(path, { start: from, end: to - 1 });
  }
  return yauzl.fromRandomAccessReaderPromise(new Reader(), Math.min(end, size), OPTIONS);
}

/** Opens a zip whose entries come with their names. The caller closes it. */
export async function zipFile(path: string) {
  const { size } = await stat(path);
  if (size === 0) throw new Error("The file is empty.");
  const { default: yauzl } = await import("yauzl");
  const file: ZipFile = await yauzl
    .openPromise(path, OPTIONS)
    .catch(() => openIgnoringTail(path, size))
    .catch(damaged);
  async function* entries(): AsyncGenerator<[string, Entry]> {
    for await (const entry of file.eachEntry()) {
      const { generalPurposeBitFlag: flags, fileNameRaw: raw, extraFields } = entry;
      // macOS and Linux write names in UTF-8 without the flag that says so.
      const name =
        isUtf8(raw) && !isAscii(raw) ? decode(raw) : yauzl.getFileNameLowLevel(flags, raw, extraFields, false);
      yield [name, entry];
    }
  }
  return { file, entries };
}

const keyOf = (name: string) => name.normalize().toLowerCase();

function damaged(cause: unknown): never {
  throw new Error("The file is damaged or cut short: it is not a whole zip.", { cause });
}

export async function openZip(path: string): Promise<Zip> {
  const { file, entries } = await zipFile(path);
  const parts = new Map<string, Entry>();
  const names: string[] = [];
  try {
    requireWithin("entries in a document", file.entryCount);
    for await (const [name, entry] of entries()) {
      parts.set(keyOf(name), entry);
      names.push(name);
    }
  } catch (error) {
    file.close();
    throw error;
  }

  // yauzl refuses an entry that expands past the size that it declares, so the declared sizes can be trusted.
  let expanded = 0;
  async function stream(name: string): Promise<Readable> {
    const entry = parts.get(keyOf(name));
    if (!entry) throw new Error(`The file is damaged: it has no part "${name}".`);
    if (entry.isEncrypted()) throw new Error("The file needs a password to open.");
    requireWithin("expanded bytes in a document", (expanded += entry.uncompressedSize));
    return file.openReadStreamPromise(entry);
  }

  async function bytes(name: string): Promise<Buffer> {
    requireWithin("bytes in one part of a document", parts.get(keyOf(name))?.uncompressedSize ?? 0);
    return buffer(await stream(name)).catch(damaged);
  }

  return {
    names,
    has: (name) => parts.has(keyOf(name)),
    stream,
    bytes,
    close: () => file.close(),
  };
}

export async function withZip<T>(path: string, read: (zip: Zip) => Promise<T>): Promise<T> {
  const zip = await openZip(path);
  try {
    return await read(zip);
  } finally {
    zip.close();
  }
}
