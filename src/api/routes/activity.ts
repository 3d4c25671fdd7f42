import { z } from "zod";
import { viewActivity } from "../../catalog/activity.ts";
import { STATUSES } from "../../catalog/tables.ts";
import { route } from "../route.ts";

const counts = { queued: z.int(), running: z.int() };
const serving = { backend: z.string().describe("The resource's key."), model: z.string() };

const activity = z
  .object({
    reading: z.object(counts).describe("The open analyses that are in no model's lane."),
    lanes: z.array(
      z.object({
        ...serving,
        lane: z.int().describe("1 when someone is waiting, and 10 and up for bulk work."),
        ...counts,
      }),
    ),
    at_work: z.array(
      z.object({ ...serving, step: z.string(), feed_id: z.int(), title: z.string(), analysis_id: z.int() }),
    ),
    syncs: z.array(
      z.object({
        run_id: z.int(),
        resource: z.string(),
        status: z.enum(STATUSES),
        seen: z.int(),
        changed: z.int(),
        unread: z.int().describe("How many of the resource's files have an analysis from a sync still open."),
      }),
    ),
  })
  .meta({ id: "Activity" });

export const activityRoutes = [
  route({
    method: "get",
    path: "/activity",
    operationId: "getActivity",
    summary: "Show what is queued and running, which models are at work, and the syncs that are under way.",
    scope: "xixo:catalog:read",
    replies: { 200: activity },
    handle: ({ inTenant }) => inTenant(viewActivity),
  }),
];
