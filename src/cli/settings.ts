import { resolve } from "node:path";
import envPaths from "env-paths";
import { z } from "zod";
import { CannotStart } from "../embedded/processes.ts";

const port = (usual: number) => z.coerce.number().int().min(1).max(65_535).default(usual);

const environment = z.object({
  HOST: z.string().default("127.0.0.1"),
  PORT: port(3000),
  XIXO_DATA_DIR: z
    .string()
    .default(envPaths("xixo", { suffix: "" }).data)
    .transform((folder) => resolve(folder)),
  XIXO_TOKEN: z.string().trim().min(1).optional(),
  DATABASE_URL: z.string().optional(),
  TEMPORAL_ADDRESS: z.string().optional(),
  TEMPORAL_NAMESPACE: z.string().default("default"),
  XIXO_TEMPORAL_BIN: z.string().optional(),
  XIXO_TEMPORAL_PORT: port(7233),
  XIXO_TEMPORAL_UI_PORT: port(8233),
  XIXO_RUN_DEADLINE_HOURS: z.coerce.number().min(0).max(100_000).default(6),
  ANALYSIS_PER_TENANT: z.coerce.number().int().min(1).default(2),
  XIXO_MAX_UPLOAD_MB: z.coerce.number().positive().default(10_240),
});

export type Settings = z.output<typeof environment>;

/** A variable that is set to nothing counts as not set. */
export function readEnvironment(env: NodeJS.ProcessEnv): Settings {
  const parsed = environment.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (parsed.success) return parsed.data;
  throw new CannotStart(parsed.error.issues.map(({ path, message }) => `${path.join()}: ${message}`).join("\n"));
}
