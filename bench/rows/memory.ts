import { setTimeout as sleep } from "node:timers/promises";
import { folderOf } from "../inputs/folders.ts";
import { type Bench, counted, type Line, megabytes, type Row, within } from "../row.ts";
import { type ByKind, listed, peakMemory, total } from "../service/processes.ts";
import { expectNoFailures, sync } from "../service/requests.ts";
import { type Service, withService } from "../service/service.ts";
import { mixedFolder } from "./folder.ts";

/** What counts as flat. */
const MOST_GROWTH = 1.25;

async function peakOfSync(service: Service, root: string): Promise<ByKind> {
  const peak = await peakMemory(service.pid(), () => sync(service, root));
  await expectNoFailures(service);
  return peak;
}

const under = (work: string, bytes: ByKind, gigabytes: number): Line => ({
  work,
  figure: megabytes(total(bytes)),
  target: { text: `under ${gigabytes} GB`, met: total(bytes) < gigabytes * 1e9 },
});

export const memory: Row = {
  name: "memory",
  async measure(bench) {
    const { root, files } = await mixedFolder(bench);
    return withService(bench, async (service) => {
      const idle = await peakMemory(service.pid(), () => sleep(bench.scaled(10_000)));
      const busy = await peakOfSync(service, root);
      return {
        lines: [under("Memory, idle", idle, 1), under(`Peak memory on ${counted(files.length)} mixed files`, busy, 2)],
        notes: [`Idle: ${listed(idle, megabytes)}.`, `At the peak: ${listed(busy, megabytes)}.`],
      };
    });
  },
};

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
