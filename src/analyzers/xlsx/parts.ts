import { decodeChunks } from "../decoding.ts";
import { type Listener, scan } from "../data/markup.ts";
import type { Zip } from "../zip.ts";

/** Feeds one XML part of a workbook to a listener, pausing after each chunk. */
export async function* scanPart(zip: Zip, name: string, listener: Listener): AsyncGenerator {
  try {
    yield* scan(decodeChunks(await zip.stream(name)), listener);
  } catch (cause) {
    const fromZlib = String((cause as NodeJS.ErrnoException).code).startsWith("Z_");
    throw fromZlib ? new Error(`The file is damaged: its part "${name}" cannot be unpacked.`, { cause }) : cause;
  }
}

/** Reads a part to its end, if the workbook has it. */
export async function readPart(zip: Zip, name: string | undefined, listener: Listener): Promise<void> {
  if (!name || !zip.has(name)) return;
  const chunks = scanPart(zip, name, listener);
  while (!(await chunks.next()).done);
}
