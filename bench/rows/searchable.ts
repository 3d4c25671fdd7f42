import { PLANTED, warmUpFor } from "../inputs/folders.ts";
import { RECOLL } from "../peers/packages.ts";
import { recollOn } from "../peers/recoll.ts";
import { counted, type Row } from "../row.ts";
import { compared } from "../service/costs.ts";
import { costOfPrograms, costToService, listed } from "../service/processes.ts";
import { attach, feedsWith, openAnalyses, walk } from "../service/requests.ts";
import { until } from "../timing.ts";
import { expectPlanted, mixedFolder, withWarmService } from "./mixed.ts";

export const searchable: Row = {
  name: "searchable",
  needs: RECOLL,
  async measure(bench) {
    const mixed = await mixedFolder(bench);
    const ours = await withWarmService(bench, async (service) => {
      const found = () => feedsWith(service, PLANTED.typed);
      const cost = await costToService(service.pid(), async () => {
        await walk(service, await attach(service, mixed.root));
        await until(async () => (await found()) >= mixed.holding(PLANTED.typed) || (await openAnalyses(service)) === 0);
      });
      await expectPlanted("xixo", mixed, [PLANTED.typed], found);
      return cost;
    });

    await (await recollOn((await warmUpFor("mixed", bench.seed)).root, bench.scratch)).index();
    const recoll = await recollOn(mixed.root, bench.scratch);
    const theirs = await costOfPrograms(recoll.index);
    await expectPlanted("Recoll", mixed, [PLANTED.typed], (word) => recoll.filesWith(word));

    const work = `${counted(mixed.files.length)} mixed files, until the typed text is searchable`;
    return { lines: [compared(work, ours, "recollindex", theirs)], notes: [`xixo's CPU time: ${listed(ours.cpu)}.`] };
  },
};
