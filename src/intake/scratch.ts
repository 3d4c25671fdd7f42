import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";

/** Calls `work` with an empty folder inside `parent`, and deletes that afterwards. */
export async function withScratch<T>(parent: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(parent, "work-"));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
