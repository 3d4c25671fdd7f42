import { resolve } from "node:path";
import { z } from "zod";
import type { Resource } from "../catalog/resources.ts";
import { filesystemStore } from "./filesystem.ts";
import type { Store } from "./store.ts";

export type OpenStore = (resource: Resource) => Store;

/** The resource types that serve storage. A relative root lies in the data folder, which can therefore be moved. */
const STORAGE: Record<string, (resource: Resource, dataDir: string) => Store> = {
  filesystem: ({ key, settings }, dataDir) =>
    filesystemStore({ key, root: resolve(dataDir, z.object({ root: z.string() }).parse(settings).root) }),
};

export const servesStorage = ({ type }: Resource) => type in STORAGE;

export function storesIn(dataDir: string): OpenStore {
  return (resource) => {
    const open = STORAGE[resource.type];
    if (!open) throw new Error(`A resource of type ${resource.type} does not serve storage.`);
    return open(resource, dataDir);
  };
}
