import type { z } from "zod";

export type RefusalKind =
  "unauthorized" | "forbidden" | "missing" | "too_slow" | "too_large" | "invalid" | "too_many" | "away";

/** A request that xixo will not carry out. The message names the cause and is safe to show to the caller. */
export class Refusal extends Error {
  readonly kind: RefusalKind;
  readonly code: string;

  constructor(kind: RefusalKind, code: string, message: string) {
    super(message);
    this.kind = kind;
    this.code = code;
  }
}

/** The same request may be sent again after `seconds`. */
export class TooMany extends Refusal {
  readonly seconds: number;

  constructor(code: string, message: string, seconds: number) {
    super("too_many", code, message);
    this.seconds = seconds;
  }
}

export function notFound(what: string): never {
  throw new Refusal("missing", "not_found", `There is no ${what}.`);
}

export function validated<T>(schema: z.ZodType<T>, given: unknown, kind: RefusalKind = "invalid"): T {
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
  throw new Refusal(kind, kind === "missing" ? "not_found" : "invalid", problems.join("; "));
}

export const isMissing = (error: unknown) => error instanceof Refusal && error.kind === "missing";
