// The entry point of a reader process. It runs one job at a time, and is killed when a job must end early.
import type { Input, Part, Text } from "../analyzer.ts";
import { analyzerFor, stepFor } from "../index.ts";
import { spool } from "../spool.ts";
import type { Question } from "../tables/question.ts";

export type Job = StepJob | ComputeJob;

interface ComputeJob {
  question: Question;
  input: Omit<Input, "signal">;
}

interface StepJob {
  step: string;
  input: Omit<Input, "signal">;
  /** For a parted step: the part to read. Without it, the job lists the parts. */
  part?: Part;
}

export type Reply = ({ value: unknown } | { error: string }) & { memory: number };

async function perform(job: Job): Promise<unknown> {
  const input = { ...job.input, signal: ending.signal };
  if ("question" in job) {
    const analyzer = analyzerFor(input.mime);
    if (!analyzer.compute) throw new Error("There is no table to work on.");
    return analyzer.compute(input, job.question);
  }
  const step = stepFor(input.mime, job.step);
  if ("parts" in step) return job.part ? step.readPart(input, job.part) : step.parts(input);
  const result = await step.read(input);
  if (!isText(result)) return result;
  const { sections, ...rest } = result;
  return { ...(await spool(sections, input.scratch)), ...rest };
}

const isText = (result: unknown): result is Text => result instanceof Object && "sections" in result;

async function answer(job: Job): Promise<void> {
  let outcome;
  try {
    outcome = { value: await perform(job) };
  } catch (error) {
    outcome = { error: error instanceof Error ? error.message : String(error) };
  }
  process.send?.({ ...outcome, memory: process.memoryUsage.rss() } satisfies Reply);
}

const ending = new AbortController();
process.on("message", (job: Job) => void answer(job));
// The worker is gone, even if by kill -9. The process group holds every program that this reader started.
process.on("disconnect", () => {
  ending.abort();
  process.kill(-process.pid, "SIGKILL");
});
