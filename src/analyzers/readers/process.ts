// The entry point of a reader process. It runs one job at a time, and is killed when a job must end early.
import type { Input, Part, Text } from "../analyzer.ts";
import { analyzerFor, stepFor } from "../index.ts";
import { type Sample, takeSample } from "../samples.ts";
import { spool } from "../spool.ts";
import type { Question } from "../tables/question.ts";
import { readWebPage } from "../web-page.ts";

/** A step, or one part of it; a question about a table; a piece of the file for a model; or a page for the agent. */
export type Task =
  { step: string; part?: Part } | { question: Question } | { sample: Sample } | { webPage: { charset?: string } };
export type Job = Task & { input: Omit<Input, "signal"> };

export type Reply = ({ value: unknown } | { error: string }) & { memory: number };

async function perform(job: Job): Promise<unknown> {
  const input = { ...job.input, signal: ending.signal };
  if ("sample" in job) return takeSample(input, job.sample);
  if ("webPage" in job) return readWebPage(input, job.webPage.charset);
  if ("question" in job) {
    const analyzer = analyzerFor(input.mime);
    if (!analyzer.compute) throw new Error("There is no table to work on.");
    return analyzer.compute(input, job.question);
  }
  const step = stepFor(input.mime, job.step);
  // Without a part, the job lists the parts.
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
