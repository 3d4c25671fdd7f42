import { PLANTED, warmUpFor } from "../inputs/folders.ts";
import { RECIPE } from "../peers/packages.ts";
import { followRecipe } from "../peers/recipe.ts";
import { counted, duration, megabytes, type Row } from "../row.ts";
import { asOwner } from "../service/catalogs.ts";
import { compared } from "../service/costs.ts";
import { costOfPrograms, costToService, listed } from "../service/processes.ts";
import { expectNoFailures, feedsWith, sync } from "../service/requests.ts";
import type { Service } from "../service/service.ts";
import { expectPlanted, mixedFolder, withWarmService } from "./mixed.ts";

async function timeByStep(service: Service): Promise<string[]> {
  const { rows } = await asOwner(service, (client) =>
    client.query<{ name: string; ms: number }>(`
      select name, 1000 * extract(epoch from sum(finished_at - started_at))::float8 as ms
      from step_results group by name order by ms desc`),
  );
  return rows.map(({ name, ms }) => `${name} ${duration(ms)}`);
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
      return { ...cost, steps: await timeByStep(service) };
    });

    let read = await followRecipe((await warmUpFor("mixed", bench.seed)).files, bench.scratch);
    const theirs = await costOfPrograms(async () => (read = await followRecipe(mixed.files, bench.scratch)));
    const textsWith = (word: string) => read.texts.filter((text) => text.replaceAll("=\r\n", "").includes(word)).length;
    await expectPlanted("the recipe", mixed, Object.values(PLANTED), textsWith);

    const work = `${counted(mixed.files.length)} mixed files (${megabytes(mixed.bytes)}), sync to all done`;
    const programs = [...read.msByProgram].map(([program, ms]) => `${program} ${duration(ms)}`);
    return {
      lines: [compared(work, ours, "the plain recipe", theirs, { least: 3, byCpu: bench.emulated })],
      notes: [
        `xixo's CPU time: ${listed(ours.cpu)}.`,
        `Its steps, which overlap, ran for: ${ours.steps.join(", ")}.`,
        `The recipe's programs ran for: ${programs.join(", ")}.`,
      ],
    };
  },
};
