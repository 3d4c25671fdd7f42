import { z } from "zod";
import { storable } from "../catalog/database.ts";
import { day } from "../catalog/feed-filters.ts";
import { CAUSES, FEED_TYPES, ROLES, STATUSES } from "../catalog/tables.ts";

export const id = z.coerce.number().int().positive();
export const byId = z.object({ id });

/** Text from a caller that goes into a query or a row. */
export const text = z.string().overwrite(storable);

export const paging = {
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  after: z.coerce.number().int().min(0).optional().describe("The `next` of the page before."),
};
export const page = { total: z.int(), next: z.int().nullable() };

export const statuses = z
  .string()
  .transform((list) => list.split(/\s*,\s*/))
  .pipe(z.array(z.enum(STATUSES)))
  .optional()
  .describe("One or more statuses, with commas between.");

const MAX_WAIT_SECONDS = 300;
export const waiting = z.object({
  wait: z.coerce
    .number()
    .min(0)
    .overwrite((seconds) => Math.min(seconds, MAX_WAIT_SECONDS))
    .default(0)
    .describe(`Seconds to wait for it to end, up to ${MAX_WAIT_SECONDS}.`),
});

export const feedFilter = {
  type: z
    .preprocess((type) => (typeof type === "string" && !type.includes(":") ? `xixo:${type}` : type), z.enum(FEED_TYPES))
    .optional(),
  mime: text.toLowerCase().optional().describe("A content type, or a family such as image/*."),
  tag: z
    .preprocess((tags) => [tags].flat(), z.array(text).max(20))
    .optional()
    .describe("May be repeated, for the feeds that have all of them."),
  resource: text.optional().describe("The key of the resource that holds the original."),
  from: day.optional().describe("The earliest `date`."),
  to: day.optional().describe("The latest `date`."),
};

export const exact = z.boolean().describe("False when counting stopped early: there are at least this many.");

export const errorReply = z
  .object({ error: z.object({ code: z.string(), message: z.string() }) })
  .meta({ id: "Error" });

export const feed = z
  .object({
    id: z.int(),
    type: z.enum(FEED_TYPES),
    key: z.string(),
    title: z.string(),
    mime: z.string().nullable(),
    path: z.string().nullable(),
    source: z.string().nullable().describe("The URL that it was fetched from, or that it is a snapshot of."),
    size: z.int().nullable(),
    digest: z.string().nullable().describe("The SHA-256 of its newest bytes."),
    summary: z.string().nullable(),
    excerpt: z.string().nullable().describe("The start of its text, up to 400 characters."),
    tags: z.array(z.string()),
    date: z.iso.date().describe("Its own date where it has one, else its file's, else the day it was added."),
    parent_id: z.int().nullable(),
    children: z.array(z.object({ id: z.int(), key: z.string() })),
    references: z.array(
      z.object({
        id: z.int(),
        role: z.enum(ROLES),
        resource: z.string(),
        path: z.string(),
        mime: z.string(),
        gone: z.boolean(),
        source: z.string().nullable(),
      }),
    ),
    details: z.array(z.object({ step: z.string(), label: z.string(), value: z.string() })),
    timeout_seconds: z.int().nullable(),
    analysis_id: z.int().nullable().describe("Its last analysis that ended as done or failed."),
    open_analysis_id: z.int().nullable(),
    created_at: z.date(),
    changed_at: z.date(),
  })
  .meta({ id: "Feed" });

const step = z.union([
  z.object({ started_at: z.date(), finished_at: z.date(), cached: z.boolean(), result: z.unknown() }),
  z.object({ started_at: z.date(), error: z.object({ kind: z.string(), message: z.string() }) }),
]);

export const workflowUrl = z.string().nullable().describe("Its page in Temporal's Web UI.");

export const analysis = z
  .object({
    id: z.int(),
    feed_id: z.int(),
    parent_id: z.int().nullable(),
    cause: z.enum(CAUSES),
    status: z.enum(STATUSES),
    error: z.string().nullable(),
    workflow_id: z.string(),
    workflow_url: workflowUrl,
    created_at: z.date(),
    started_at: z.date().nullable(),
    finished_at: z.date().nullable(),
    deadline_at: z.date().nullable(),
    log: z.array(z.string()),
    turns: z.array(
      z.object({
        step: z.string(),
        model: z.string(),
        request: z.string(),
        reply: z.string().nullable(),
        error: z.string().nullable(),
        started_at: z.date(),
        finished_at: z.date(),
      }),
    ),
    steps: z.record(z.string(), step),
  })
  .meta({ id: "Analysis" });

export const opened = z.object({ analysis_id: z.int() });
export const started = z.object({ run_id: z.int() });
