import { ActivityFailure, proxyActivities, TimeoutFailure, workflowInfo } from "@temporalio/workflow";
import type { ErrandActivities } from "../activities/index.ts";
import type { Queueing } from "../activities/lanes.ts";
import { quick } from "./activities.ts";

const MOST_TURNS = 200;

/** No worker serves a machine that its last backend has left, so a turn that does not come is asked for anew. */
const inLane = ({ taskQueue, lane }: Queueing) =>
  proxyActivities<ErrandActivities>({
    taskQueue,
    priority: { priorityKey: lane, fairnessKey: workflowInfo().priority?.fairnessKey },
    allowEagerDispatch: false,
    scheduleToStartTimeout: "1m",
    startToCloseTimeout: "1d",
    heartbeatTimeout: "20s",
    retry: { maximumAttempts: 5 },
  });

/** Embeds a tenant's waiting passages. Whatever it leaves, a new run is started for. */
export async function embedding(tenantId: number): Promise<void> {
  for (let turn = 0; turn < MOST_TURNS; turn++) {
    const next = await quick.joinEmbeddingLane(tenantId);
    try {
      if (!next || !(await inLane(next).embed(tenantId))) return;
    } catch (error) {
      if (!(error instanceof ActivityFailure && error.cause instanceof TimeoutFailure)) throw error;
    }
  }
}
