import { z } from "zod";
import { listFailures } from "../../catalog/failures.ts";
import { STATUSES } from "../../catalog/tables.ts";
import { replayAnalyses } from "../../intake/replaying.ts";
import { route } from "../route.ts";
import { statuses } from "../schemas.ts";
import { analysisFilter } from "./analyses.ts";

const failure = z
  .object({
    step: z.string().nullable().describe("Null when the analysis as a whole did not finish."),
    kind: z.string().describe("The kind of the step's error, or else the analysis's status."),
    message: z.string().describe("The newest of the group's messages, which differ only in their numbers."),
    count: z.int().describe("How many feeds it concerns."),
    filter: z
      .object({
        status: z.string(),
        failed_step: z.string().optional(),
        kind: z.string().optional(),
        message: z.string().optional(),
        error: z.string().optional(),
        current: z.boolean(),
      })
      .describe("The query of GET /analyses that lists the group, and the body of POST /analyses/replay."),
  })
  .meta({ id: "Failure" });

// Strict, since a misspelt field would widen the filter.
const replayFilter = z
  .strictObject({
    ...analysisFilter,
    status: z.union([statuses.unwrap(), z.array(z.enum(STATUSES))]).optional(),
    current: z.boolean().default(true).describe("With false, also those that a later analysis has overtaken."),
  })
  .refine(
    (filter) => Object.keys(filter).some((name) => name !== "current"),
    'Say which analyses to replay, such as {"failed_step": "ocr"} or {"status": "failed"}.',
  );

export const failureRoutes = [
  route({
    method: "get",
    path: "/failures",
    operationId: "listFailures",
    summary: "Group the failures that no later analysis has overtaken, by step and cause.",
    scope: "xixo:catalog:read",
    replies: { 200: z.object({ failures: z.array(failure) }) },
    handle: async ({ inTenant }) => ({ failures: await inTenant(listFailures) }),
  }),
  route({
    method: "post",
    path: "/analyses/replay",
    operationId: "replayAnalyses",
    summary: "Analyze again, as bulk work, each feed that has a matching analysis.",
    scope: "xixo:catalog:write",
    body: replayFilter,
    replies: { 202: z.object({ queued: z.int() }) },
    handle: async ({ services, grant, body }) => ({ queued: await replayAnalyses(services, grant.tenantId, body) }),
  }),
];
