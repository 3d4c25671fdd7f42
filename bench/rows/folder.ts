import { type Folder, folderOf, PLANTED, warmUpFor } from "../inputs/folders.ts";
import { RECIPE, RECOLL } from "../peers/packages.ts";
import { followRecipe } from "../peers/recipe.ts";
import { recollOn } from "../peers/recoll.ts";
import { type Bench, counted, duration, expectCount, megabytes, type Row } from "../row.ts";
import { compared } from "../service/costs.ts";
import { costOfPrograms, costToService, listed } from "../service/processes.ts";
import { attach, expectNoFailures, feedsWith, openAnalyses, sync, walk } from "../service/requests.ts";
import { type Service, withService } from "../service/service.ts";
import { until } from "../timing.ts";

export const mixedFolder = ({ scaled, seed }: Bench) => folderOf("mixed", scaled(1000, 6), seed);

/** A service whose readers have each kind of file behind them. */
export async function withWarmService<Result>(bench: Bench, work: (service: Service) => Promise<Result>) {
  const warmUp = await warmUpFor("mixed", bench.seed);
  return withService(bench, async (service) => {
    await sync(service, warmUp.root);
    return work(service);
  });
}

async function expectPlanted(who: string, { holding }: Folder, words: string[], count: (word: string) => number | Promise<number>) {
  for (const word of words) expectCount(`Files in which ${who} found "${word}"`, await count(word), holding(word));
}

export const folder: Row = {
  name: "folder",
  needs: RECIPE,
  async measure(bench) {
    const mixed = await mixedFolder(bench);
    const ours = await withWarmService(bench, async (service) => {
      const cost = await costToService(service.pid(), () => sync(service, mixed.root));
      await expectNoFailures(service);
      await expectPlanted("xixo", mixed, Object.values(PLANTED), (word) => feedsWith(service, word));
      return cost;
    });

    let read = await followRecipe((await warmUpFor("mixed", bench.seed)).files, bench.scratch);
    const theirs = await costOfPrograms(async () => (read = await followRecipe(mixed.files, bench.scratch)));
    const textsWith = (word: string) => read.texts.filter((text) => text.replaceAll("=\r\n", "").includes(word)).length;
    await expectPlanted("the recipe", mixed, Object.values(PLANTED), textsWith);

    const work = `${counted(mixed.files.length)} mixed files (${megabytes(mixed.bytes)}), sync to all done`;
    const programs = [...read.msByProgram].map(([program, ms]) => `${program} ${duration(ms)}`);
    return {
      lines: [compared(work, ours, "the plain recipe", theirs, { least: 3, byCpu: bench.emulated })],
      notes: [`xixo's CPU time: ${listed(ours.cpu)}.`, `The recipe's programs ran for: ${programs.join(", ")}.`],
    };
  },
};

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
    await expectPlanted("Recoll", mixed, [PLANTED.typed], recoll.filesWith);

    const work = `${counted(mixed.files.length)} mixed files, until the typed text is searchable`;
    return { lines: [compared(work, ours, "recollindex", theirs)], notes: [`xixo's CPU time: ${listed(ours.cpu)}.`] };
  },
};
