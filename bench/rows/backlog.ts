import { setTimeout as sleep } from "node:timers/promises";
import { note } from "../inputs/documents.ts";
import { randomFor } from "../inputs/random.ts";
import { counted, duration, type Row, slowdown } from "../row.ts";
import { attach, openAnalyses, upload, walk } from "../service/requests.ts";
import { median } from "../timing.ts";
import { mixedFolder, withWarmService } from "./mixed.ts";

export const backlog: Row = {
  name: "backlog",
  async measure(bench) {
    const { root, files } = await mixedFolder(bench);
    return withWarmService(bench, async (service) => {
      const random = randomFor(bench.seed, "backlog");
      async function uploadNotes(name: string) {
        let slowest = 0;
        const ms = await median(bench.scaled(21, 3), async (run) => {
          // Or each would arrive just as the one before it gives up its slot.
          await sleep(500 * random());
          const { ms } = await upload(service, `${name}-${run}.md`, await note(random, 2, ""));
          slowest = Math.max(slowest, ms);
          return ms;
        });
        return { ms, slowest };
      }

      await uploadNotes("warm-up");
      const idle = await uploadNotes("idle");
      await walk(service, await attach(service, root));
      const busy = await uploadNotes("busy");
      const left = await openAnalyses(service);
      if (left === 0) throw new Error("The backlog was read before the last upload. Give a larger --scale.");

      const work = `One small upload behind ${counted(files.length)} mixed files`;
      const slowest = `The slowest upload took ${duration(busy.slowest)}, and ${duration(idle.slowest)} when idle.`;
      return {
        lines: [slowdown(work, busy.ms, "idle", idle.ms, 3)],
        notes: [`${slowest} ${counted(left)} files still waited after the last.`],
      };
    });
  },
};
