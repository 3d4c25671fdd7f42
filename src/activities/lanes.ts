// An analysis's way through a model machine's lanes. `joinLane` says where its next errand must queue, and that
// errand's activity runs on the machine's own task queue.
import { AsyncResource } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { activityInfo, cancellationSignal } from "@temporalio/activity";
import type PQueue from "p-queue";
import { Unreadable } from "../analyzers/readers/pool.ts";
import { type Analysis, endAnalysis, isOpen, updateAnalysis } from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import { noteProgress, pause, resume, timeLeft } from "../catalog/deadlines.ts";
import type { Feed } from "../catalog/feeds.ts";
import { log } from "../catalog/log.ts";
import { countCall } from "../catalog/measurements.ts";

import { stepsOf } from "../catalog/steps.ts";
import { recordTurn } from "../catalog/turns.ts";

import { URGENT_LANE } from "../intake/contract.ts";
import { checkResource } from "../intake/health.ts";
import { backendsOf } from "../models/backends.ts";
import { ModelFailure } from "../models/calls.ts";
import { allBackends, isWaitedFor, laneOf } from "../models/lanes.ts";
import { createModel } from "../models/model.ts";
import { openaiCompatible } from "../resources/openai-compatible.ts";
import { nextAnswerTurn } from "./asking.ts";
import { nextTurn } from "./considering.ts";
import { nextDescription } from "./describing.ts";
import type { Errand } from "./errand.ts";
import type { StepRef } from "./runner.ts";
import { type Services, Stopped, whileOpen } from "./services.ts";
import { nextTitling } from "./titling.ts";

export interface Queueing {
  name: string;
  taskQueue: string;
  lane: number;
}

/** About how long Temporal takes to queue an analysis's next call. */
const STAND_BACK_MS = 100;
/** After this long, a step of many parts lets others in its own lane have a turn. */
const FAIR_SHARE_MS = 60_000;

async function nextErrand(services: Services, ref: StepRef, tx: Tx, analysis: Analysis, feed: Feed) {
  const standing = { tx, ref, analysis, feed, backends: await backendsOf(tx), had: await stepsOf(tx, analysis.id) };
  const [first, then] = analysis.cause === "ask" ? [nextAnswerTurn, nextTitling] : [nextDescription, nextTurn];
  return (await first(services, standing)) ?? then(services, standing);
}

export function joinLane(services: Services, ref: StepRef): Promise<Queueing | undefined> {
  return whileOpen(services, ref, async (tx, analysis, feed) => {
    const errand = await nextErrand(services, ref, tx, analysis, feed);
    if (!errand) return updateAnalysis(tx, analysis.id, { machine: null }).then(() => undefined);
    const { name, backend } = errand;
    const lane = analysis.lane === URGENT_LANE ? URGENT_LANE : laneOf(await allBackends(tx), backend);
    const shown = { errand_step: name, errand_backend: backend.resource.key, errand_model: backend.model };
    await updateAnalysis(tx, analysis.id, { machine: backend.machine, lane, ...shown });
    return { name, lane, taskQueue: services.workflows.queueOf(backend.machine) };
  });
}

/** Waits for one of the machine's `turns`. Whether or not the errand gets done, the workflow then joins a lane again. */
export async function runErrand(services: Services, turns: PQueue, name: string, ref: StepRef): Promise<void> {
  // Bound, since the queue starts a turn in the context of the activity whose turn has just ended.
  if (!(await turns.add(AsyncResource.bind(() => takeTurn(services, name, ref))))) await sleep(STAND_BACK_MS);
}

/** Does an errand and says so, unless it is no longer the next or must stand back. */
async function takeTurn(services: Services, name: string, ref: StepRef): Promise<boolean> {
  const started = await whileOpen(services, ref, async (tx, analysis, feed) => {
    const errand = await nextErrand(services, ref, tx, analysis, feed);
    if (errand?.name !== name || services.workflows.queueOf(errand.backend.machine) !== activityInfo().taskQueue)
      return;
    // Between two calls of a more urgent analysis the queue holds none of its tasks. A call now would unload its model.
    if (await isWaitedFor(tx, errand.backend.machine, analysis.lane)) return;
    await resume(tx, analysis.id);
    const isTimed = feed.timeout_seconds !== null && isOpen(analysis);
    return { errand, analysis, msLeft: isTimed ? await timeLeft(tx, analysis.id) : null };
  });
  if (!started) return false;

  const { errand, analysis, msLeft } = started;
  const inTenant = services.catalog.tenant(ref.tenantId);
  const deadline = msLeft === null ? new AbortController().signal : AbortSignal.timeout(Math.max(0, msLeft));
  try {
    await consult(services, errand, analysis, AbortSignal.any([cancellationSignal(), deadline]));
  } catch (error) {
    if (deadline.aborted) {
      await inTenant((tx) => endAnalysis(tx, analysis.id, "cancelled", "deadline passed"));
      throw new Stopped();
    }
    if (!(error instanceof ModelFailure || error instanceof Unreadable)) throw error;
    await whileOpen(services, ref, async (tx) => {
      await errand.fail(tx, { kind: error instanceof Unreadable ? "unreadable" : "model", message: error.message });
      log(tx, analysis.id, `${name}: ${error.message}`);
    });
  } finally {
    await inTenant((tx) => {
      noteProgress(tx, analysis.id);
      return pause(tx, analysis.id);
    });
  }
  return true;
}

async function consult(services: Services, errand: Errand, analysis: Analysis, signal: AbortSignal): Promise<void> {
  const { resource, model, machine } = errand.backend;
  // A backlog would otherwise wait for one connection after another to time out.
  if (resource.away && analysis.lane !== URGENT_LANE)
    throw new ModelFailure("away", resource.problem ?? "The backend is away.");

  const inTenant = services.catalog.tenant(analysis.tenant_id);
  const { client, settings } = services.resources.connectAs(openaiCompatible, resource);
  const turn = { analysis_id: analysis.id, step: errand.name, model };
  const since = Date.now();
  try {
    await errand.run(
      createModel({
        client,
        settings,
        model,
        signal,
        refusals: services.refusals,
        record: (made) =>
          inTenant((tx) => recordTurn(tx, { ...turn, ...made })).then(() =>
            countCall(services.catalog, errand.backend, made),
          ),
      }),
      () => inTenant((tx) => isWaitedFor(tx, machine, analysis.lane + Number(Date.now() - since > FAIR_SHARE_MS))),
    );
  } catch (error) {
    // One file can break every call about it on a server that is otherwise well, so the check has the last word.
    if (error instanceof ModelFailure && error.kind === "away" && !resource.away)
      await checkResource(services, resource);
    throw error;
  }
}
