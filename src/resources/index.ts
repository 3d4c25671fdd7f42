import type { Resource } from "../catalog/resources.ts";
import type { Vault } from "../catalog/secrets.ts";
import { createNetwork, type Network } from "../net/network.ts";
import { filesystem } from "./filesystem/index.ts";
import { openaiCompatible } from "./openai-compatible.ts";
import { type Source, type Store, Unreachable } from "./source.ts";
import { type Connection, type ResourceType, settingsMarked } from "./type.ts";

export const RESOURCE_TYPES = [filesystem, openaiCompatible] as unknown as ResourceType[];

export type Resources = ReturnType<typeof createResources>;

export function typeOf({ type }: { type: string }): ResourceType {
  const found = RESOURCE_TYPES.find((candidate) => candidate.type === type);
  if (!found) throw new Error(`There is no resource type "${type}".`);
  return found;
}

/** An attached store takes uploads only when it says so. */
export const takesUploads = ({ settings }: Resource) => settings.writable === true;

/** Turns resources' rows into connections, and their settings into rows. */
export function createResources({ dataDir, vault, network }: { dataDir: string; vault: Vault; network: Network }) {
  const trusting = createNetwork({ allowPrivate: true });
  const ownerOf = ({ tenant_id, key }: Pick<Resource, "tenant_id" | "key">) => `${tenant_id} ${key}`;

  /** Returns nothing when they were encrypted with another key. */
  const secretsOf = (resource: Resource) => (resource.secrets ? vault.open(ownerOf(resource), resource.secrets) : {});

  function connectAs<S, C extends Connection>(type: ResourceType<S, C>, resource: Resource): C {
    const { key, settings, from_environment } = resource;
    const secrets = secretsOf(resource);
    if (!secrets) throw new Unreachable(`The secrets of "${key}" were saved under another key. Give them again.`);
    const surroundings = { key, dataDir, network: from_environment ? trusting : network };
    return type.connect(type.settings.parse({ ...settings, ...secrets }) as S, surroundings);
  }

  const connect = (resource: Resource) => connectAs(typeOf(resource), resource);

  function lacking(resource: Resource, what: string): never {
    throw new Unreachable(`The resource "${resource.key}" ${what}.`);
  }

  return {
    ...{ network, secretsOf, connect, connectAs },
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
