// Two steps make files. Their keepers move those into the internal stores, and give the result that is saved.
import { stat } from "node:fs/promises";
import { posix } from "node:path";
import type { Child, Preview } from "../analyzers/analyzer.ts";
import { contentTypeOf } from "../analyzers/content-types.ts";
import type { Analysis } from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import { childrenOf, createFeed, deleteChildren, type Feed, type FileFeed } from "../catalog/feeds.ts";
import { type Reference, saveReference } from "../catalog/references.ts";
import { internalStore, type Resource } from "../catalog/resources.ts";
import { digestOf } from "../intake/originals.ts";
import { cleanPath } from "../intake/paths.ts";
import { Unreachable } from "../resources/source.ts";
import type { Services } from "./services.ts";

type Keeper = (services: Services, tx: Tx, analysis: Analysis, feed: FileFeed, made: unknown) => Promise<unknown>;
type Kept = Pick<Reference, "feed_id" | "role" | "path" | "mime" | "digest">;

const MAX_CHILD_NAME = 255;

async function keep({ resources }: Services, tx: Tx, resource: Resource, file: string, kept: Kept): Promise<void> {
  const version = await resources.store(resource).write(kept.path, file, { replace: true });
  if (!version) throw new Unreachable(`The store "${resource.key}" cannot be written to.`);
  saveReference(tx, { ...kept, resource_id: resource.id, version });
}

// Named for the analysis, so that an attempt after a crash writes over the last one's files, and no others.
const pathFor = ({ feed_id, id }: Analysis, name: string) => `${Math.floor(feed_id / 1000)}/${feed_id}-${id}-${name}`;

const keepPreviews: Keeper = async (services, tx, analysis, feed, made) => {
  const previews = made as Preview[];
  const store = await internalStore(tx, "derived");
  for (const { role, file } of previews) {
    const path = pathFor(analysis, `${role}.jpg`);
    await keep(services, tx, store, file, { feed_id: feed.id, role, path, mime: "image/jpeg", digest: null });
  }
  return Object.fromEntries(previews.map(({ role, width, height }) => [role, { width, height }]));
};

/** A child whose name and bytes are what they were keeps its feed. */
const keepChildren: Keeper = async (services, tx, analysis, parent, made) => {
  const store = await internalStore(tx, "children");
  const unclaimed = new Map<string, Feed[]>();
  for (const child of await childrenOf(tx, parent.id)) {
    const identity = `${child.digest ?? ""} ${child.key}`;
    unclaimed.set(identity, [...(unclaimed.get(identity) ?? []), child]);
  }

  const children = [];
  for (const [index, { name, declared, file }] of (made as Child[]).entries()) {
    const key = posix.basename(cleanPath(name.slice(-MAX_CHILD_NAME))) || "attachment";
    const [mime, digest, { size }] = [contentTypeOf(key, declared), await digestOf(file), await stat(file)];
    const place = { parent_id: parent.id, root_id: parent.root_id ?? parent.id, depth: parent.depth + 1 };
    const child =
      unclaimed.get(`${digest} ${key}`)?.shift() ??
      (await createFeed(tx, { type: "xixo:file", key, mime, digest, size, ...place }));
    const path = pathFor(analysis, String(index + 1));
    await keep(services, tx, store, file, { feed_id: child.id, role: "original", path, mime, digest });
    children.push({ feed_id: child.id, key });
  }
  const kept = children.map(({ feed_id }) => feed_id);
  deleteChildren(tx, parent.id, kept);
  return children;
};

export const KEEPERS: Partial<Record<string, Keeper>> = { derived: keepPreviews, children: keepChildren };
