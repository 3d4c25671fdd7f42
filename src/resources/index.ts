import { isAbsolute, join } from "node:path";
import type { Resource } from "../catalog/resources.ts";
import type { Vault } from "../catalog/secrets.ts";
import { createNetwork, type Network } from "../net/network.ts";
import { filesystem } from "./filesystem/index.ts";
import { git } from "./git/index.ts";
import { github } from "./github/index.ts";
import { imap } from "./imap/index.ts";
import { mcp } from "./mcp.ts";
import { notion } from "./notion/index.ts";
import { openaiCompatible } from "./openai-compatible.ts";
import { places } from "./places.ts";
import { rss } from "./rss/index.ts";
import type { Bucket } from "./s3/bucket.ts";
import { s3 } from "./s3/index.ts";
import { search } from "./search.ts";
import { slack } from "./slack/index.ts";
import { type Source, type Store, Unreachable } from "./source.ts";
import { type Connection, type ResourceType, settingsMarked, type Surroundings } from "./type.ts";
import { web } from "./web/index.ts";
import { webdav } from "./webdav/index.ts";

export const RESOURCE_TYPES = [
  ...[filesystem, s3, webdav],
  ...[git, imap, rss, github, notion, slack],
  ...[openaiCompatible, web, search, places, mcp],
] as unknown as ResourceType[];

export type Resources = ReturnType<typeof createResources>;

export function typeOf({ type }: { type: string }): ResourceType {
  const found = RESOURCE_TYPES.find((candidate) => candidate.type === type);
  if (!found) throw new Error(`There is no resource type "${type}".`);
  return found;
}

/** An attached store takes uploads only when it says so. */
export const takesUploads = ({ settings }: Resource) => settings.writable === true;

interface Needs extends Omit<Surroundings, "key" | "cacheDir"> {
  vault: Vault;
  /** It allows XIXO_S3_ORIGINS as well. */
  s3Network?: Network;
  /** Set when xixo's own stores, the folders whose root is not a full path, are in a bucket. */
  ownBucket?: (root: string) => Bucket;
}

/** Turns resources' rows into connections, and their settings into rows. */
export function createResources({ vault, network, s3Network = network, ownBucket, ...shared }: Needs) {
  const networkFor = ({ type }: { type: string }) => (type === s3.type ? s3Network : network);
  /** A resource keeps its connection until its settings change, so that it can keep its sockets too. */
  const kept = new Map<number, { made: string; connection: Connection }>();
  const trusting = createNetwork({ allowPrivate: true });
  const ownerOf = ({ tenant_id, key }: Pick<Resource, "tenant_id" | "key">) => `${tenant_id} ${key}`;

  /** Returns nothing when they were encrypted with another key. */
  const secretsOf = (resource: Resource) => (resource.secrets ? vault.open(ownerOf(resource), resource.secrets) : {});

  function inOwnBucket({ type, settings }: Resource): Connection | undefined {
    const root = String(settings.root);
    const bucket = type === filesystem.type && !isAbsolute(root) ? ownBucket?.(root) : undefined;
    return bucket && { check: bucket.check, source: bucket, store: bucket };
  }

  function connectAs<S, C extends Connection>(type: ResourceType<S, C>, resource: Resource): C {
    const { key, settings, from_environment } = resource;
    const secrets = secretsOf(resource);
    if (!secrets) throw new Unreachable(`The secrets of "${key}" were saved under another key. Give them again.`);
    const made = JSON.stringify([key, settings, secrets]);
    const earlier = kept.get(resource.id);
    if (earlier?.made === made) return earlier.connection as C;
    earlier?.connection.close?.();

    const cacheDir = join(shared.dataDir, "cache", String(resource.tenant_id), String(resource.id));
    const surroundings = { ...shared, key, cacheDir, network: from_environment ? trusting : networkFor(type) };
    const connection =
      (inOwnBucket(resource) as C | undefined) ??
      type.connect(type.settings.parse({ ...settings, ...secrets }), surroundings);
    kept.set(resource.id, { made, connection });
    return connection;
  }

  const connect = (resource: Resource) => connectAs(typeOf(resource), resource);

  function lacking(resource: Resource, what: string): never {
    throw new Unreachable(`The resource "${resource.key}" ${what}.`);
  }

  return {
    ...{ vault, network, networkFor, secretsOf, connect, connectAs },
    close: () => kept.forEach(({ connection }) => connection.close?.()),
    source: (resource: Resource): Source => connect(resource).source ?? lacking(resource, "holds no files"),
    store: (resource: Resource): Store => connect(resource).store ?? lacking(resource, "cannot be written to"),

    /** The columns that hold a resource's settings, with the secrets encrypted. */
    columnsFor(resource: Pick<Resource, "tenant_id" | "key" | "type">, given: Record<string, unknown>) {
      const hidden = settingsMarked(typeOf(resource), "secret");
      const those = (secret: boolean) =>
        Object.fromEntries(
          Object.entries(given).filter(([name, value]) => value !== undefined && hidden.includes(name) === secret),
        );
      const secrets = Object.keys(those(true)).length > 0 ? vault.seal(ownerOf(resource), those(true)) : null;
      return { settings: JSON.stringify(those(false)), secrets };
    },
  };
}
