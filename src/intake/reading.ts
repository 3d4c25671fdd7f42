// Reading a feed's bytes outside the steps of an analysis.
import { typeToReadAs } from "../analyzers/content-types.ts";
import { Unreadable } from "../analyzers/readers/pool.ts";
import type { Task } from "../analyzers/readers/process.ts";
import type { Answer, Question } from "../analyzers/tables/question.ts";
import type { InTenant } from "../catalog/database.ts";
import { type FileFeed, getFeed, hasBytes } from "../catalog/feeds.ts";
import { Refusal } from "../catalog/refusal.ts";
import { readSettings } from "../catalog/tenants.ts";
import { bytesOfFeed } from "./bytes.ts";
import { URGENT_LANE } from "./contract.ts";
import { withScratch } from "./scratch.ts";
import type { Intake } from "./services.ts";

/** Runs a task in a reader. `take` gets its result while the files that it made are still there. */
export async function runOnFeed<T>(
  intake: Intake,
  inTenant: InTenant,
  feed: FileFeed,
  task: Task,
  signal: AbortSignal,
  take: (result: unknown) => T | Promise<T>,
): Promise<T> {
  const { withBytes, settings } = await inTenant(async (tx) => ({
    withBytes: await bytesOfFeed(intake, tx, feed),
    settings: await readSettings(tx),
  }));
  // A computation can be long, so it waits for a core. A sample must not, since a model is waiting for it.
  const lane = "question" in task ? URGENT_LANE : undefined;
  return withScratch(intake.scratch, (scratch) =>
    withBytes(async (path) => {
      const input = {
        path,
        mime: await typeToReadAs(path, feed.mime),
        size: feed.size,
        settings,
        results: {},
        scratch,
      };
      return take(await intake.readers.run({ ...task, input }, { signal, lane }));
    }),
  );
}

export async function compute(
  intake: Intake,
  inTenant: InTenant,
  feedId: number,
  question: Question,
  signal: AbortSignal,
) {
  const feed = await inTenant((tx) => getFeed(tx, feedId));
  if (!hasBytes(feed)) throw new Refusal("invalid", "cannot_compute", `Feed ${feedId} has no file that has been read.`);
  return runOnFeed(intake, inTenant, feed, { question }, signal, (answer) => answer as Answer).catch(
    (error: unknown) => {
      throw error instanceof Unreadable ? new Refusal("invalid", "cannot_compute", error.message) : error;
    },
  );
}
