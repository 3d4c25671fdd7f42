import { proxyActivities, proxyLocalActivities, type RetryPolicy } from "@temporalio/workflow";
import type { Activities, StepActivities } from "../activities/index.ts";

/** This bounds the attempts that crashes and outages use up. An unreachable resource gives up after five by itself. */
const retry: RetryPolicy = { initialInterval: "1s", maximumInterval: "1m", maximumAttempts: 30 };

const local = { startToCloseTimeout: "15m", localRetryThreshold: "3s", retry } as const;
const normal = { startToCloseTimeout: "1d", heartbeatTimeout: "20s", retry } as const;

export const quick = proxyLocalActivities<Activities>(local);
export const quickSteps = proxyLocalActivities<StepActivities>(local);
export const slowSteps = proxyActivities<StepActivities>(normal);
