import { folderOf } from "../inputs/folders.ts";
import { type Bench, counted, megabytes, type Row, within } from "../row.ts";
import { type ByKind, listed, total } from "../service/processes.ts";
import { withService } from "../service/service.ts";
import { peakOfSync } from "./memory.ts";

/** What counts as flat. */
const MOST_GROWTH = 1.25;

async function peakOn(bench: Bench, count: number): Promise<ByKind> {
  const { root } = await folderOf("small", count, bench.seed);
  return withService(bench, (service) => peakOfSync(service, root));
}

export const memoryGrowth: Row = {
  name: "memory-growth",
  async measure(bench) {
    const count = bench.scaled(1000, 2);
    const [few, many] = [await peakOn(bench, count), await peakOn(bench, 10 * count)];
    const ratio = total(many) / total(few);
    const line = {
      work: `Peak memory on ${counted(10 * count)} notes and mails`,
      ...{ figure: megabytes(total(many)), against: `on ${counted(count)}: ${megabytes(total(few))}` },
      ...{ ratio: `${ratio.toFixed(2)}× as much`, target: within(MOST_GROWTH, ratio) },
    };
    const notes = [`On the fewer: ${listed(few, megabytes)}.`, `On ten times as many: ${listed(many, megabytes)}.`];
    return { lines: [line], notes };
  },
};
