import { startModelServer } from "./model-server.ts";

export const ALLOW_LOOPBACK = { XIXO_ALLOW_PRIVATE_FETCH: "1" };
export const READERS = { fast: "small", smart: "large", vision: "eyes", transcription: "ears" };

/** A new tenant with a model machine of its own. */
export async function withBackend(service, settings = {}, options = {}) {
  const [api, machine] = await Promise.all([service.tenant(), startModelServer(options)]);
  await api.attach("openai-compatible", "models", { base_url: machine.url, models: READERS, ...settings });
  return { api, machine };
}
