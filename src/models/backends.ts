import type { Tx } from "../catalog/database.ts";
import { Refusal } from "../catalog/refusal.ts";
import { activeResources, type Resource } from "../catalog/resources.ts";
import {
  backendSettings,
  type BackendSettings,
  type ModelRole,
  openaiCompatible,
} from "../resources/openai-compatible.ts";

export interface Backend {
  resource: Resource;
  settings: BackendSettings;
}

/** A backend, and its model for one role. */
export interface Serving extends Backend {
  model: string;
  machine: string;
}

/** Backends at one origin share a machine, whichever tenants they belong to. */
export function machineOf({ base_url }: BackendSettings): string {
  return new URL(base_url).origin.replace("//localhost", "//127.0.0.1");
}

/** The default first, then by key. */
export async function backendsOf(tx: Tx): Promise<Backend[]> {
  const resources = await activeResources(tx, openaiCompatible.type);
  return resources.map((resource) => ({ resource, settings: backendSettings.parse(resource.settings) }));
}

export function serving(backends: Backend[], role: ModelRole): Serving | undefined {
  for (const backend of backends) {
    const model = backend.settings.models[role];
    if (model) return { ...backend, model, machine: machineOf(backend.settings) };
  }
  return undefined;
}

const HOW_TO_ATTACH =
  'Start xixo with XIXO_MODEL_URL and XIXO_MODEL set, or attach a resource of the type "openai-compatible" (in the web app, under Settings).';

export const NO_ANSWERER = {
  ask: `Asking needs a model for the role "agent" or "smart". ${HOW_TO_ATTACH}`,
  agent: `An address needs a model for the role "agent". ${HOW_TO_ATTACH}`,
};

export const answererOf = (backends: Backend[], work: keyof typeof NO_ANSWERER) =>
  serving(backends, "agent") ?? (work === "ask" ? serving(backends, "smart") : undefined);

export async function requireAnswerer(tx: Tx, work: keyof typeof NO_ANSWERER): Promise<void> {
  if (!answererOf(await backendsOf(tx), work)) throw new Refusal("invalid", "no_backend", NO_ANSWERER[work]);
}
