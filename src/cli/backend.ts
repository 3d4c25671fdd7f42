import type { z } from "zod";
import { CannotStart } from "../embedded/processes.ts";
import { backendSettings, type BackendSettings, MODEL_ROLES } from "../resources/openai-compatible.ts";

const SHARED_ROLES = ["fast", "smart", "agent"];
const TEXTS = { base_url: "XIXO_MODEL_URL", api_key: "XIXO_MODEL_KEY", routine_effort: "XIXO_MODEL_EFFORT" };
const NUMBERS = {
  concurrency: "XIXO_MODEL_CONCURRENCY",
  timeout: "XIXO_MODEL_TIMEOUT",
  ask_seconds: "XIXO_MODEL_ASK_SECONDS",
  context_tokens: "XIXO_MODEL_CONTEXT",
};
const VARIABLES: Record<string, string> = { ...TEXTS, ...NUMBERS, models: "XIXO_MODEL" };

/** The backend that the XIXO_MODEL variables describe, if they describe one. */
export function backendIn(env: NodeJS.ProcessEnv): BackendSettings | undefined {
  const models = MODEL_ROLES.flatMap((role) => {
    const model = env[`XIXO_MODEL_${role.toUpperCase()}`] ?? (SHARED_ROLES.includes(role) && env.XIXO_MODEL);
    return model ? [[role, model] as const] : [];
  });
  if (!env.XIXO_MODEL_URL && models.length === 0) return undefined;

  const read = (names: Record<string, string>, as: (text: string) => unknown) =>
    Object.fromEntries(Object.entries(names).map(([setting, name]) => [setting, env[name] && as(env[name])]));
  const parsed = backendSettings.safeParse({
    ...read(TEXTS, String),
    ...read(NUMBERS, Number),
    models: Object.fromEntries(models),
  });
  if (parsed.success) return parsed.data;
  const problem = ({ path, message }: z.core.$ZodIssue) => `${VARIABLES[String(path[0])] ?? ""}: ${message}`;
  throw new CannotStart(parsed.error.issues.map(problem).join("\n"));
}
