import { z } from "zod";
import { getAnalysis } from "../../catalog/analyses.ts";
import { listAnalyses, viewAnalysis } from "../../catalog/analysis-views.ts";
import { CAUSES } from "../../catalog/tables.ts";
import { analyzeFeed, cancelAnalysis } from "../../intake/opening.ts";
import { route } from "../route.ts";
import { analysis, byId, id, opened, page, paging, statuses, text, waiting } from "../schemas.ts";
import type { Services } from "../services.ts";
import { untilEnded } from "../waiting.ts";

/** Stop answers once the file is stored, or after this long. */
const STOP_SECONDS = 5;

/** Bulk work has no workflow, and so no page, until its turn comes. */
function withWorkflow<View extends { id: number; run_id: string | null }>({ workflows }: Services, view: View) {
  const workflow_id = workflows.idOf(view.id);
  return { ...view, workflow_id, workflow_url: view.run_id && workflows.urlOf(workflow_id) };
}

export const analysisFilter = {
  status: statuses,
  cause: z.enum(CAUSES).optional(),
  feed_id: id.optional(),
  failed_step: text.min(1).optional(),
  kind: text.min(1).optional().describe("The kind of a step's error."),
  message: text.optional().describe("The message of a step's error. Its numbers may differ."),
  error: text.optional().describe("The analysis's own error. Its numbers may differ."),
};

export const analysisRoutes = [
  route({
    method: "get",
    path: "/analyses",
    operationId: "listAnalyses",
    summary: "List analyses, newest first. A step's result is null here when it is over 16,000 characters.",
    scope: "xixo:catalog:read",
    query: z.object({
      ...analysisFilter,
      current: z.stringbool().optional().describe("Only those that no later analysis of the feed has overtaken."),
      ...paging,
    }),
    replies: { 200: z.object({ analyses: z.array(analysis), ...page }) },
    async handle({ services, inTenant, query: { limit, after, ...filter } }) {
      const list = await inTenant((tx) => listAnalyses(tx, filter, { limit, after }));
      return { ...list, analyses: list.analyses.map((view) => withWorkflow(services, view)) };
    },
  }),
  route({
    method: "get",
    path: "/analyses/:id",
    operationId: "getAnalysis",
    summary: "Show an analysis.",
    scope: "xixo:catalog:read",
    params: byId,
    query: waiting,
    replies: { 200: analysis },
    async handle(call) {
      const { services, inTenant, params, query } = call;
      await untilEnded(call, params.id, query.wait);
      return withWorkflow(services, await inTenant((tx) => viewAnalysis(tx, params.id)));
    },
  }),
  route({
    method: "post",
    path: "/analyses/:id/cancel",
    operationId: "cancelAnalysis",
    summary: "Stop an analysis. Its file is still stored, and its finished steps are kept.",
    scope: "xixo:catalog:write",
    params: byId,
    replies: { 200: z.object({ cancelled: z.boolean() }) },
    async handle(call) {
      const cancelled = await cancelAnalysis(call.services, {
        tenantId: call.grant.tenantId,
        analysisId: call.params.id,
      });
      await untilEnded(call, call.params.id, STOP_SECONDS);
      return { cancelled };
    },
  }),
  route({
    method: "post",
    path: "/analyses/:id/replay",
    operationId: "replayAnalysis",
    summary: "Analyze the same feed again, which runs the steps that failed.",
    scope: "xixo:catalog:write",
    params: byId,
    replies: { 202: opened },
    async handle({ services, grant, inTenant, params }) {
      const { feed_id } = await inTenant((tx) => getAnalysis(tx, params.id));
      return { analysis_id: await analyzeFeed(services, grant.tenantId, feed_id, [], params.id) };
    },
  }),
];
