import OpenAI, { APIError } from "openai";
import { z } from "zod";
import { codeOf, RefusedAddress } from "../net/network.ts";
import { Unreachable } from "./source.ts";
import { address, resourceType, secret } from "./type.ts";

/** In the order of their lanes, so that each step's result is ready for the next without going back to a model. */
export const MODEL_ROLES = ["transcription", "vision", "fast", "smart", "embedding", "agent"] as const;
export type ModelRole = (typeof MODEL_ROLES)[number];

const LONGEST_CALL_SECONDS = 6 * 60 * 60;

export const backendSettings = z.strictObject({
  base_url: address("The server's address, such as http://localhost:11434/v1."),
  api_key: secret("Sent as a bearer token.").optional(),
  models: z
    .partialRecord(z.enum(MODEL_ROLES), z.string().trim().min(1))
    .refine((models) => Object.keys(models).length > 0, "Name a model for at least one role.")
    .describe("The model that serves each role."),
  concurrency: z.int().min(1).max(64).default(1).describe("How many calls the machine takes at once."),
  timeout: z.number().positive().max(LONGEST_CALL_SECONDS).default(600).describe("Seconds that one call may take."),
  ask_seconds: z.int().min(10).max(86_400).optional().describe("Seconds that answering a question may take."),
  routine_effort: z.string().trim().min(1).optional().describe("Sent as reasoning_effort for summaries, such as none."),
  context_tokens: z.int().min(2048).default(4096).describe("The models' context window. Prompts are cut to fit it."),
});

export type BackendSettings = z.infer<typeof backendSettings>;

/** Why a request failed, in words that hold no secret. */
export function whyFailed(error: unknown, { base_url, api_key }: BackendSettings): string {
  const { origin } = new URL(base_url);
  const { cause, message } = error as Error;
  if (cause instanceof RefusedAddress) return cause.message;
  if (!(error instanceof APIError && error.status)) return `${origin} did not answer (${codeOf(error) ?? "no reply"}).`;
  return `${origin} answered ${(api_key ? message.replaceAll(api_key, "…") : message).slice(0, 400)}`;
}

export const openaiCompatible = resourceType({
  type: "openai-compatible",
  summary: "A model server that speaks OpenAI's protocol, such as Ollama, llama.cpp, vLLM or LM Studio.",
  settings: backendSettings,

  connect(settings, { network }) {
    const { base_url, api_key, models } = settings;
    const client = new OpenAI({
      baseURL: new URL(base_url).pathname === "/" ? new URL("/v1", base_url).href : base_url,
      apiKey: "unused",
      maxRetries: 0,
      timeout: 2 * LONGEST_CALL_SECONDS * 1000,
      logLevel: "off",
      // The package would add keys and headers from OPENAI_* variables, which are not this tenant's to send.
      fetch(url, init) {
        const type = new Headers(init?.headers).get("content-type");
        const headers = {
          ...(type && { "content-type": type }),
          ...(api_key && { authorization: `Bearer ${api_key}` }),
        };
        return network.patientFetch(url, { ...init, headers });
      },
    });

    async function check(signal: AbortSignal) {
      const { data } = await client.models.list({ signal }).catch((error: unknown) => {
        // Some transcription servers list no models.
        if (error instanceof APIError && error.status === 404) return { data: [] };
        throw new Unreachable(whyFailed(error, settings));
      });
      const listed = data.map(({ id }) => id);
      const missing = new Set(
        Object.values(models).filter((model) => !listed.includes(model) && !listed.includes(`${model}:latest`)),
      );
      if (missing.size === 0) return undefined;
      return `It does not list ${[...missing].join(", ")}. It lists ${listed.slice(0, 20).join(", ") || "no model"}.`;
    }

    return { check, client, settings };
  },
});
