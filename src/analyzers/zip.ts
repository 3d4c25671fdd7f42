import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { Entry, ZipFile } from "yauzl";
import { requireWithin } from "./limits.ts";

/** A document that is a zip of parts, such as a .docx or an EPUB. Names are matched in any letter case. */
export interface Zip {
  names: string[];
  has(name: string): boolean;
  stream(name: string): Promise<Readable>;
  bytes(name: string): Promise<Buffer>;
  close(): void;
}

/** Opens a zip whose entries come with their names. The caller closes it. */
export async function zipFile(path: string) {
  const { default: yauzl } = await import("yauzl");
  // Nothing is unpacked by name, so names are decoded here without the check that they would be safe for that.
  const file: ZipFile = await yauzl.openPromise(path, { decodeStrings: false, autoClose: false }).catch(damaged);
  async function* entries(): AsyncGenerator<[string, Entry]> {
    for await (const entry of file.eachEntry()) {
      yield [
        yauzl.getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, false),
        entry,
      ];
    }
  }
  return { file, entries };
}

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
      parts.set(name.toLowerCase(), entry);
      names.push(name);
    }
  } catch (error) {
    file.close();
    throw error;
  }

  // yauzl refuses an entry that expands past the size that it declares, so the declared sizes can be trusted.
  let expanded = 0;
  async function stream(name: string): Promise<Readable> {
    const entry = parts.get(name.toLowerCase());
    if (!entry) throw new Error(`The file is damaged: it has no part "${name}".`);
    if (entry.isEncrypted()) throw new Error("The file needs a password to open.");
    requireWithin("expanded bytes in a document", (expanded += entry.uncompressedSize));
    return file.openReadStreamPromise(entry);
  }

  return {
    names,
    has: (name) => parts.has(name.toLowerCase()),
    stream,
    bytes: async (name) => buffer(await stream(name)),
    close: () => file.close(),
  };
}
