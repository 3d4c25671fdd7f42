import { activityInfo } from "@temporalio/activity";
import pMap from "p-map";
import type { Part } from "../analyzers/analyzer.ts";
import { CORES, Unreadable } from "../analyzers/readers/pool.ts";
import { spool } from "../analyzers/spool.ts";
import { checkpointsOf, saveCheckpoint } from "../catalog/checkpoints.ts";
import { noteProgress } from "../catalog/deadlines.ts";
import { log } from "../catalog/log.ts";
import { isHoldingUpUrgentWork } from "../catalog/slots.ts";
import type { StepKey, StepRun } from "../catalog/steps.ts";
import type { Section } from "../catalog/text.ts";
import type { AnalysisRef } from "../intake/contract.ts";
import { withScratch } from "../intake/scratch.ts";
import { type Services, whileOpen } from "./services.ts";

export type Outcome = Pick<StepRun, "result" | "error">;

interface PartedRun {
  ref: AnalysisRef;
  key: StepKey;
  unit: string;
  scratch: string;
  job: (scratch: string, part?: Part) => Promise<unknown>;
}

/**
 * Reads the parts of a long step that have no checkpoint, one to a core, and saves each as it ends. Returns nothing
 * when parts remain: a local activity reads none, and bulk work makes way when someone is waiting.
 */
export async function readParts(services: Services, run: PartedRun): Promise<Outcome | undefined> {
  const { ref, key, unit, job } = run;
  const parts = (await job(run.scratch)) as Part[];
  if (parts.length === 0) return { result: await spool([], run.scratch) };
  const done = (await whileOpen(services, ref, (tx) => checkpointsOf(tx, key))) as Map<number, Section[]>;
  const remaining = parts.filter(({ number }) => !done.has(number));
  if (remaining.length > 0 && activityInfo().isLocal) return undefined;

  const failures: string[] = [];
  let makingWay = false;

  async function readPart(part: Part): Promise<void> {
    if (makingWay) return;
    try {
      const sections = (await withScratch(run.scratch, (scratch) => job(scratch, part))) as Section[];
      await whileOpen(services, ref, async (tx, analysis) => {
        saveCheckpoint(tx, key, part.number, sections);
        done.set(part.number, sections);
        log(tx, analysis.id, `${key.name}: read ${unit} ${part.number} (${done.size} of ${parts.length})`);
        noteProgress(tx, analysis.id);
        makingWay ||= await isHoldingUpUrgentWork(tx, analysis);
      });
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      failures.push(parts.length > 1 ? `Could not read ${unit} ${part.number}. ${error.message}` : error.message);
    }
  }

  await pMap(remaining, readPart, { concurrency: CORES });
  if (parts.filter(({ number }) => !done.has(number)).length > failures.length) return undefined;

  // The parts that could be read are the feed's text even when others failed, and only those others are tried again.
  const sections = parts.flatMap(({ number }) => done.get(number) ?? []);
  const result = await spool(sections, run.scratch);
  const [first] = failures;
  if (!first) return { result };
  const message = failures.length > 1 ? `${first} (${failures.length} ${unit}s failed.)` : first;
  return { result: done.size > 0 ? result : undefined, error: { kind: "unreadable", message } };
}
