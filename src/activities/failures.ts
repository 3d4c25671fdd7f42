import { activityInfo, ApplicationFailure, cancellationDetails, CancelledFailure } from "@temporalio/activity";
import type { Logger } from "pino";
import { isPassing } from "../catalog/database.ts";
import { isMissing } from "../catalog/refusal.ts";
import { STOPPED } from "../intake/contract.ts";
import { NowhereToGo } from "../intake/placement.ts";
import { Unreachable } from "../resources/source.ts";
import { Stopped } from "./services.ts";
import { Gone } from "./source.ts";

const UNREACHABLE_ATTEMPTS = 5;

/** Says whether Temporal should try an activity again, in words that hold nothing of the user's file. */
export function asFailure(error: unknown, logger: Logger): Error {
  const { attempt, activityType, workflowExecution } = activityInfo();
  const failure = (type: string, message: string, retry: boolean) =>
    ApplicationFailure.create({ type, message, nonRetryable: !retry });

  const cancellation = cancellationDetails();
  if (cancellation?.workerShutdown) return failure("Interrupted", "The worker was shutting down.", true);
  if (cancellation) return new CancelledFailure("The activity was cancelled.");
  if (error instanceof Stopped || isMissing(error)) {
    return failure(STOPPED, "The analysis has ended.", false);
  }
  if (error instanceof Unreachable) return failure("Unreachable", error.message, attempt < UNREACHABLE_ATTEMPTS);
  if (error instanceof NowhereToGo) return failure("NowhereToGo", error.message, false);
  if (error instanceof Gone) return failure("Gone", error.message, false);
  if ((error as NodeJS.ErrnoException).code === "ENOSPC")
    return failure("DiskFull", "The worker's disk is full.", true);
  if (isPassing(error)) return failure("DatabaseAway", "Postgres did not answer.", true);

  logger.error({ err: error, activityType, ...workflowExecution }, "an activity failed");
  return failure("Bug", `"${activityType}" met an unexpected error. The service's log has the details.`, false);
}
