import { proxyActivities, proxyLocalActivities, type RetryPolicy, workflowInfo } from "@temporalio/workflow";
import type { Activities, ErrandActivities, StepActivities, WebhookActivities } from "../activities/index.ts";
import type { Queueing } from "../activities/lanes.ts";
import { webhookQueueOf } from "../intake/contract.ts";

/** This bounds the attempts that crashes and outages use up. An unreachable resource gives up after five by itself. */
const retry: RetryPolicy = { initialInterval: "1s", maximumInterval: "1m", maximumAttempts: 30 };

const local = { startToCloseTimeout: "15m", localRetryThreshold: "3s", retry } as const;
const normal = { startToCloseTimeout: "1d", heartbeatTimeout: "20s", retry } as const;

export const quick = proxyLocalActivities<Activities>(local);
export const quickSteps = proxyLocalActivities<StepActivities>(local);
export const slowSteps = proxyActivities<StepActivities>(normal);
export const slow = proxyActivities<Activities>(normal);

export const outbound = () =>
  proxyActivities<WebhookActivities>({ ...normal, taskQueue: webhookQueueOf(workflowInfo().taskQueue) });

/** The lane is the priority, and the tenant the fairness key. Eager dispatch would pass both by. */
export const inLane = ({ taskQueue, lane }: Queueing) =>
  proxyActivities<ErrandActivities>({
    ...normal,
    taskQueue,
    priority: { priorityKey: lane, fairnessKey: workflowInfo().priority?.fairnessKey },
    allowEagerDispatch: false,
  });
