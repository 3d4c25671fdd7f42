import { setTimeout as sleep } from "node:timers/promises";
import { startModelServer } from "../../test/support/model-server.ts";
import { EVERYWHERE, RARE, wordAt } from "../inputs/feeds.ts";
import type { Row } from "../row.ts";
import { atBothSizes } from "../service/catalogs.ts";
import { analysisDone } from "../service/requests.ts";
import { type Service, withService } from "../service/service.ts";
import { median } from "../timing.ts";

const QUESTIONS = {
  "a rare word": `What is said of the ${RARE}?`,
  "common words": `Which ${EVERYWHERE} has ${wordAt(10)} and ${wordAt(100)}?`,
};

export const ask: Row = {
  name: "ask",
  async measure(bench) {
    const model = await startModelServer();
    const calls = model.calls as { prompt: string; startedAt: number }[];

    /** From the question until the model has it, with its evidence. */
    async function timeToModel(service: Service, question: string): Promise<number> {
      calls.length = 0;
      const start = performance.now();
      const { analysis_id } = await service.api((to) => to.POST("/asks", { body: { question } }));
      await analysisDone(service, analysis_id);
      // The note gets its title after that, which should not hold up the next question.
      await sleep(1000);
      // Every passage starts with this word.
      const call = calls.find(({ prompt }) => prompt.replaceAll(question, "").includes(EVERYWHERE));
      if (!call) throw new Error("The model got no evidence.");
      return call.startedAt - start;
    }
    async function timeAll(service: Service) {
      const times: Record<string, number> = {};
      for (const [name, question] of Object.entries(QUESTIONS)) {
        times[`An ask's evidence for ${name}`] = await median(bench.scaled(7), () => timeToModel(service, question));
      }
      return times;
    }

    const measure = (service: Service) => atBothSizes(bench, service, 10, () => timeAll(service));
    const settings = { XIXO_MODEL_URL: model.url, XIXO_MODEL: "large" };
    return { lines: await withService(bench, measure, { settings }).finally(() => model.sleep()) };
  },
};
