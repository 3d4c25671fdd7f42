import { delimiter, resolve } from "node:path";
import { z } from "zod";
import { CannotStart } from "../embedded/processes.ts";
import { backendIn } from "./backend.ts";
import { bucketsIn } from "./buckets.ts";
import { USUAL_DATA_FOLDER } from "./client/address.ts";
import { operating } from "./operating.ts";
import { temporalAccessIn } from "./temporal.ts";

const port = (usual: number) => z.coerce.number().int().min(1).max(65_535).default(usual);

const list = (separator: RegExp | string, item: z.ZodType<string, string>) =>
  z
    .string()
    .transform((text) => text.split(separator).filter(Boolean))
    .pipe(z.array(item))
    .default([]);
const origins = list(
  /[\s,]+/,
  z.string().refine((origin) => URL.parse(origin)?.host, "give origins such as http://192.168.1.20:11434"),
);

const environment = z.object({
  ...operating.shape,
  HOST: z.string().default("127.0.0.1"),
  PORT: port(3000),
  XIXO_DATA_DIR: z
    .string()
    .default(USUAL_DATA_FOLDER)
    .transform((folder) => resolve(folder)),
  XIXO_TOKEN: z.string().trim().min(1).optional(),
  // systemd sets JOURNAL_STREAM when it keeps what is printed.
  XIXO_SHOW_SECRETS: z.stringbool().default(!process.env.JOURNAL_STREAM || process.stdout.isTTY),
  DATABASE_URL: z.string().optional(),
  TEMPORAL_ADDRESS: z.string().optional(),
  TEMPORAL_NAMESPACE: z.string().default("default"),
  XIXO_TEMPORAL_BIN: z.string().optional(),
  XIXO_TEMPORAL_PORT: port(7233),
  XIXO_TEMPORAL_UI_PORT: port(8233),
  XIXO_TEMPORAL_UI_URL: z.url({ protocol: /^https?$/ }).optional(),
  XIXO_RUN_DEADLINE_HOURS: z.coerce.number().min(0).max(100_000).default(6),
  XIXO_EDGE_WAIT_SECONDS: z.coerce.number().min(0).max(3600).default(60),
  ANALYSIS_PER_TENANT: z.coerce.number().int().min(1).default(2),
  XIXO_MAX_UPLOAD_MB: z.coerce.number().positive().default(10_240),
  XIXO_SECRET_KEY: z.string().min(16).optional(),
  XIXO_SECRET_KEY_LOST: z.stringbool().default(false),
  XIXO_CHROMIUM: z.string().optional(),
  XIXO_ALLOW_PRIVATE_FETCH: z.stringbool().default(false),
  XIXO_PRIVATE_ORIGINS: origins,
  XIXO_S3_ORIGINS: origins,
  XIXO_FILESYSTEM_ROOTS: list(
    new RegExp(`[,${delimiter}]`),
    z.string().overwrite((root) => resolve(root)),
  ),
});

export type Settings = ReturnType<typeof readEnvironment>;

/** A variable that is set to nothing counts as not set. */
export function readEnvironment(env: NodeJS.ProcessEnv) {
  const set = Object.fromEntries(Object.entries(env).filter(([, value]) => value));
  const parsed = environment.safeParse(set);
  if (parsed.success) {
    return { ...parsed.data, backend: backendIn(set), buckets: bucketsIn(set), temporalAccess: temporalAccessIn(set) };
  }
  throw new CannotStart(parsed.error.issues.map(({ path, message }) => `${path.join()}: ${message}`).join("\n"));
}
