import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { until } from "./service.ts";

export async function writeFiles(root, files) {
  for (const path of Object.keys(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), files[path]);
  }
}

export const notes = (count, word) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${word}-${n}.txt`, `${word} number ${n}`]));

export const settled = (api) => until(async () => (await api.count("queued,running")) === 0);

/** Attaches the tenant's own folder with these files in it, and walks it. */
export async function syncFolder(api, files) {
  await writeFiles(api.home, files);
  await api.attach("filesystem", "home", { root: api.home, watch: false }, { sync_seconds: null });
  return api.sync("home");
}
