import { realpath, stat } from "node:fs/promises";
import { isAbsolute, resolve } from "node:path";
import { z } from "zod";
import { Refusal } from "../../catalog/refusal.ts";
import { resourceType, writable } from "../type.ts";
import { folderAt, isWithin } from "./folder.ts";
import { writerFor } from "./writing.ts";

const real = (path: string) => realpath(path).catch(() => undefined);

export const filesystem = resourceType({
  type: "filesystem",
  summary: "A folder on the machine that xixo runs on.",
  settings: z.strictObject({
    root: z.string().min(1).describe("The folder's full path."),
    writable,
    watch: z.boolean().default(true).describe("Whether a change in it starts a sync."),
  }),

  async admit(settings, { isAdmin, ownFolders }) {
    if (!isAbsolute(settings.root)) throw new Refusal("invalid", "relative_root", "root: give the folder's full path.");
    const root = await real(settings.root);
    const allowed = [...ownFolders, ...(await Promise.all(ownFolders.map(real)))];
    if (!isAdmin && !allowed.some((folder) => folder && isWithin(folder, root ?? resolve(settings.root)))) {
      const message = "Attaching a folder needs xixo:admin, or a path in the tenant's own under XIXO_FILESYSTEM_ROOTS.";
      throw new Refusal("forbidden", "folder_not_allowed", message);
    }
    if (!root || !(await stat(root)).isDirectory()) {
      throw new Refusal("invalid", "no_folder", `root: there is no folder at ${settings.root}.`);
    }
    return { ...settings, root };
  },

  // The root of one of xixo's own stores is relative to the data folder, which can therefore be moved.
  connect(settings, { key, dataDir }) {
    const { root } = settings;
    const folder = folderAt({ key, root: resolve(dataDir, root), own: !isAbsolute(root), dataDir });
    return {
      check: folder.check,
      source: folder,
      store: settings.writable ? { ...folder, ...writerFor(folder) } : undefined,
    };
  },
});
