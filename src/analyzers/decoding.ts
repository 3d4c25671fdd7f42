import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { getBOMEncoding, legacyHookDecode, TextDecoder } from "@exodus/bytes/encoding.js";
import type { Input, Text } from "./analyzer.ts";
import { requireWithin } from "./limits.ts";

const HEAD_BYTES = 8192;

/** A byte order mark decides; without one, valid UTF-8 is UTF-8 and anything else is Windows-1252. */
export const decode = (bytes: Uint8Array): string => legacyHookDecode(bytes, isUtf8(bytes) ? "utf-8" : "windows-1252");

/** Decodes as the bytes arrive. A byte order mark decides, as it does in `decode`. */
export async function* decodeChunks(chunks: AsyncIterable<Uint8Array>, otherwise = "utf-8"): AsyncGenerator<string> {
  let decoder;
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? otherwise);
    yield decoder.decode(chunk, { stream: true });
  }
  if (decoder) yield decoder.decode();
}

/** What `decode` gives, in pieces, for a file too long to hold. */
export async function* decodeFile(path: string): AsyncGenerator<string> {
  yield* decodeChunks(createReadStream(path), (await isUtf8File(path)) ? "utf-8" : "windows-1252");
}

async function isUtf8File(path: string): Promise<boolean> {
  const strict = new TextDecoder("utf-8", { fatal: true });
  try {
    for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) strict.decode(chunk, { stream: true });
    strict.decode();
    return true;
  } catch (error) {
    if (error instanceof TypeError) return false;
    throw error;
  }
}

export const headOf = (path: string): Promise<Buffer> => buffer(createReadStream(path, { end: HEAD_BYTES - 1 }));

/** Random bytes are about one ninth control characters. Logs and old documents hold a few. */
export function looksPrintable(bytes: Uint8Array): boolean {
  const text = decode(bytes.subarray(0, HEAD_BYTES));
  // eslint-disable-next-line no-control-regex
  return (text.match(/[\0-\x08\x0e-\x19\x1c-\x1f]/g)?.length ?? 0) <= text.length / 25;
}

export async function requirePrintable(path: string): Promise<void> {
  if (!looksPrintable(await headOf(path))) throw new Error("The file is named as text, but holds binary data.");
}

/** All of a file that is named as text, if it is text and is not too long to hold. */
export async function bytesOfText({ path, size }: Input): Promise<Buffer> {
  await requirePrintable(path);
  requireWithin("bytes of text", size);
  return readFile(path);
}

export const tidy = (text: string): string => text.replace(/\r\n?/g, "\n").trim();

export const asText = (text: string): Text => ({ sections: [{ text: tidy(text) }] });
