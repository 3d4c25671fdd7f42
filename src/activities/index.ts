import { activityInfo, heartbeat } from "@temporalio/activity";
import PQueue from "p-queue";
import { STEP_NAMES } from "../analyzers/index.ts";
import { runScheduled } from "../intake/addresses.ts";
import type { AnalysisRef } from "../intake/contract.ts";
import { placeStaged } from "../intake/placement.ts";
import { syncResource } from "../intake/syncing.ts";
import { MODEL_STEP_NAMES } from "../models/steps/index.ts";
import { ANSWER } from "./asking.ts";
import { openChildren } from "./children.ts";
import { AGENT } from "./considering.ts";
import { embed, joinEmbeddingLane } from "./embedding.ts";
import { asFailure } from "./failures.ts";
import { joinLane, runErrand } from "./lanes.ts";
import { place, planPlace } from "./place.ts";
import { plan } from "./plan.ts";
import { rules, walkRule } from "./rules.ts";
import { runStep, type StepRef } from "./runner.ts";
import { finishRun } from "./runs.ts";
import { isForgotten, type Services, Stopped } from "./services.ts";
import { type Ending, filing, finish } from "./settling.ts";
import { walk } from "./syncing.ts";
import { checkDeadline, releaseSlot, requestSlot } from "./waiting.ts";
import { download, render } from "./web.ts";
import { deliver } from "./webhooks.ts";

export type Activities = ReturnType<typeof createActivities>;
export type ErrandActivities = ReturnType<typeof createErrandActivities>;
export type WebhookActivities = ReturnType<typeof createWebhookActivities>;
export type StepActivities = Record<string, (ref: StepRef) => Promise<boolean>>;

/** An activity hears of a Stop only in the answer to a heartbeat. */
export const HEARTBEAT_MS = 2000;

function bound(services: Services) {
  return <Args extends unknown[], Result>(run: (services: Services, ...args: Args) => Promise<Result>) =>
    async (...args: Args): Promise<Result> => {
      const beating = activityInfo().isLocal ? undefined : setInterval(() => heartbeat(), HEARTBEAT_MS);
      try {
        return await run(services, ...args);
      } catch (error) {
        throw asFailure((await isForgotten(services, args[0])) ? new Stopped() : error, services.logger);
      } finally {
        clearInterval(beating);
      }
    };
}

/** An activity for each name, all with one implementation. */
function named<Result>(
  services: Services,
  names: string[],
  run: (services: Services, name: string, ref: StepRef) => Promise<Result>,
) {
  return Object.fromEntries(
    names.map((name) => [name, bound(services)((_, ref: StepRef) => run(services, name, ref))]),
  );
}

/** The activities of a model machine's task queue. */
export function createErrandActivities(services: Services, concurrency: number) {
  const turns = new PQueue({ concurrency });
  return Object.assign(
    named(services, [...MODEL_STEP_NAMES, AGENT, ANSWER], (_, name, ref) => runErrand(services, turns, name, ref)),
    { embed: bound(services)((_, tenantId: number) => embed(services, turns, tenantId)) },
  );
}

export const createWebhookActivities = (services: Services) => ({ deliver: bound(services)(deliver) });

export function createActivities(services: Services) {
  const activity = bound(services);
  return {
    ...named(services, STEP_NAMES, runStep),
    plan: activity(plan),
    requestSlot: activity(requestSlot),
    releaseSlot: activity(releaseSlot),
    checkDeadline: activity(checkDeadline),
    openChildren: activity(openChildren),
    planPlace: activity(planPlace),
    place: activity(place),
    filing: activity(filing),
    joinLane: activity(joinLane),
    rules: activity(rules),
    joinEmbeddingLane: activity(joinEmbeddingLane),
    placement: activity(placeStaged),
    finish: activity((_, ref: AnalysisRef, ending: Ending) =>
      finish(services, ref, ending, activityInfo().workflowExecution?.runId),
    ),
    startSync: activity(syncResource),
    startAddress: activity(runScheduled),
    walk: activity(walk),
    download: activity(download),
    render: activity(render),
    walkRule: activity(walkRule),
    finishRun: activity(finishRun),
  };
}
