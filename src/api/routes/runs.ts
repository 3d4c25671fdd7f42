import { z } from "zod";
import { isOpen } from "../../catalog/analyses.ts";
import { endRun, getRun, listRuns, type Run, viewRun } from "../../catalog/runs.ts";
import { RUN_KINDS, STATUSES } from "../../catalog/tables.ts";
import { route } from "../route.ts";
import { byId, page, paging, statuses, waiting, workflowUrl } from "../schemas.ts";
import type { Services } from "../services.ts";
import { waitUntil } from "../waiting.ts";

const run = z
  .object({
    id: z.int(),
    kind: z.enum(RUN_KINDS),
    status: z.enum(STATUSES),
    error: z.string().nullable(),
    feed_id: z.int().nullable(),
    resource: z.string().nullable(),
    workflow_id: z.string(),
    workflow_url: workflowUrl,
    seen: z.int().describe("How many entries its walk has listed."),
    changed: z.int().describe("How many of those were new or changed."),
    gone: z.int(),
    created_at: z.date(),
    finished_at: z.date().nullable(),
  })
  .meta({ id: "Run" });

function withWorkflow<View extends Run>({ workflows }: Services, view: View) {
  const workflow_id = workflows.runIdOf(view);
  return { ...view, workflow_id, workflow_url: workflows.urlOf(workflow_id) };
}

export const runRoutes = [
  route({
    method: "get",
    path: "/runs",
    operationId: "listRuns",
    summary: "List runs, newest first.",
    scope: "xixo:catalog:read",
    query: z.object({ status: statuses, ...paging }),
    replies: { 200: z.object({ runs: z.array(run), ...page }) },
    async handle({ services, inTenant, query }) {
      const list = await inTenant((tx) => listRuns(tx, query, query));
      return { ...list, runs: list.runs.map((view) => withWorkflow(services, view)) };
    },
  }),
  route({
    method: "get",
    path: "/runs/:id",
    operationId: "getRun",
    summary: "Show a run. A sync has ended when its walk has, and its analyses go on.",
    scope: "xixo:catalog:read",
    params: byId,
    query: waiting,
    replies: { 200: run },
    async handle(call) {
      const { services, inTenant, params, query } = call;
      await waitUntil(call, { runId: params.id }, query.wait, async (tx) => !isOpen(await getRun(tx, params.id)));
      return withWorkflow(services, await inTenant((tx) => viewRun(tx, params.id)));
    },
  }),
  route({
    method: "post",
    path: "/runs/:id/cancel",
    operationId: "cancelRun",
    summary: "Stop a run. What it has found so far stays.",
    scope: "xixo:catalog:write",
    params: byId,
    replies: { 200: z.object({ cancelled: z.boolean() }) },
    async handle({ services, inTenant, params }) {
      const found = await inTenant((tx) => getRun(tx, params.id));
      const cancelled = await inTenant((tx) => endRun(tx, found.id, "cancelled"));
      if (cancelled) await services.workflows.cancelRun(found);
      return { cancelled };
    },
  }),
];
