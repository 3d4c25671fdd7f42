import { setTimeout as sleep } from "node:timers/promises";
import { counted, type Line, megabytes, type Row } from "../row.ts";
import { type ByKind, listed, peakMemory, total } from "../service/processes.ts";
import { expectNoFailures, sync } from "../service/requests.ts";
import { type Service, withService } from "../service/service.ts";
import { mixedFolder } from "./mixed.ts";

export async function peakOfSync(service: Service, root: string): Promise<ByKind> {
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
