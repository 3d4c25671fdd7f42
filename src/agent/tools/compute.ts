import { z } from "zod";
import { question } from "../../analyzers/tables/question.ts";
import { validated } from "../../catalog/refusal.ts";
import { compute } from "../../intake/reading.ts";
import type { Caller } from "./tool.ts";

/** A question about a table, as a small model can be shown it. */
export const computeArgs = z.object({
  op: question.shape.op,
  column: z.string().optional(),
  sheet: z.string().optional(),
  // Its full schema is longer than the rest of a tool's together.
  where: z.looseObject({}).optional().describe('compute: {"City":"Oslo","Date":"2024-03","Sum":{"gt":9}}'),
  decimal: question.shape.decimal.unwrap().optional(),
  dates: question.shape.dates.unwrap().optional(),
});

export function computeFor({ intake, grant, signal }: Caller, feedId: number, given: unknown) {
  const asked = validated(question, validated(computeArgs, given));
  return compute(intake, intake.catalog.tenant(grant.tenantId), feedId, asked, signal);
}
