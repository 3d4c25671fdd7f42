// The settings of docs/operating.md.
import { z } from "zod";
import type { Caps } from "../api/rate.ts";

const count = (usual: number) => z.coerce.number().int().min(1).default(usual);

export const operating = z.object({
  XIXO_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
  XIXO_KEEP_DAYS: z.coerce.number().min(1).max(100_000).default(30),
  XIXO_REQUESTS_PER_MINUTE: count(60_000),
  XIXO_UPLOADS_AT_ONCE: count(256),
  XIXO_WAITS_AT_ONCE: count(512),
  XIXO_BODY_SECONDS: z.coerce.number().min(1).max(86_400).default(60),
});

export const capsIn = (settings: z.infer<typeof operating>): Caps => ({
  requestsPerMinute: settings.XIXO_REQUESTS_PER_MINUTE,
  uploads: settings.XIXO_UPLOADS_AT_ONCE,
  waits: settings.XIXO_WAITS_AT_ONCE,
  bodySeconds: settings.XIXO_BODY_SECONDS,
});
