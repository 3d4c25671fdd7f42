import { activityInfo, heartbeat } from "@temporalio/activity";
import { STEP_NAMES } from "../analyzers/index.ts";
import { placeStaged } from "../intake/placement.ts";
import { openChildren } from "./children.ts";
import { asFailure } from "./failures.ts";
import { plan } from "./plan.ts";
import { runStep, type StepRef } from "./runner.ts";
import type { Services } from "./services.ts";
import { filing, finish } from "./settling.ts";
import { checkDeadline, releaseSlot, requestSlot } from "./waiting.ts";

export type Activities = ReturnType<typeof createActivities>;
export type StepActivities = Record<string, (ref: StepRef) => Promise<boolean>>;

/** An activity hears of a Stop only in the answer to a heartbeat. */
export const HEARTBEAT_MS = 2000;

export function createActivities(services: Services) {
  function activity<Args extends unknown[], Result>(run: (services: Services, ...args: Args) => Promise<Result>) {
    return async (...args: Args): Promise<Result> => {
      const beating = activityInfo().isLocal ? undefined : setInterval(() => heartbeat(), HEARTBEAT_MS);
      try {
        return await run(services, ...args);
      } catch (error) {
        throw asFailure(error, services.logger);
      } finally {
        clearInterval(beating);
      }
    };
  }

  const steps: StepActivities = Object.fromEntries(
    STEP_NAMES.map((name) => [name, activity((_, ref: StepRef) => runStep(services, name, ref))]),
  );
  return {
    ...steps,
    plan: activity(plan),
    requestSlot: activity(requestSlot),
    releaseSlot: activity(releaseSlot),
    checkDeadline: activity(checkDeadline),
    openChildren: activity(openChildren),
    filing: activity(filing),
    placement: activity(placeStaged),
    finish: activity(finish),
  };
}
