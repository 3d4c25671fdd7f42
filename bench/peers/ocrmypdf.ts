import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { timed } from "../timing.ts";

/** At its defaults. It is asked only to write out the text that it read, as paperless-ngx asks. */
export async function ocrmypdf(scan: string, scratch: string): Promise<{ ms: number; text: string }> {
  const sidecar = join(scratch, "ocrmypdf.txt");
  const ms = await timed(() => execa("ocrmypdf", ["--sidecar", sidecar, scan, join(scratch, "ocrmypdf.pdf")]));
  return { ms, text: await readFile(sidecar, "utf8") };
}
