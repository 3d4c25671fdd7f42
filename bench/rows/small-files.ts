import { Client, Connection } from "@temporalio/client";
import { mail, type Maker, note } from "../inputs/documents.ts";
import { folderOf, PLANTED, warmUpFor } from "../inputs/folders.ts";
import { randomFor } from "../inputs/random.ts";
import { withNormalActivities } from "../peers/normal-activities.ts";
import { type Bench, counted, expectCount, type Row } from "../row.ts";
import { compared } from "../service/costs.ts";
import { costToService, listed } from "../service/processes.ts";
import { expectNoFailures, feedsWith, sync, upload } from "../service/requests.ts";
import { type Service, withService } from "../service/service.ts";

const BASELINE = "every step a normal activity";
const MOST_TASKS = 2;

/** What the history of one small upload to an idle service holds. */
async function historyOf(service: Service, seed: number, name: string, make: Maker) {
  const { analysis } = await upload(service, name, await make(randomFor(seed, name), 2, ""));
  const connection = await Connection.connect({ address: service.temporalAddress });
  try {
    const workflow = new Client({ connection }).workflow.getHandle(analysis.workflow_id);
    await workflow.result();
    const events = (await workflow.fetchHistory()).events ?? [];
    return {
      tasks: events.filter((event) => event.workflowTaskStartedEventAttributes).length,
      local: events.filter((event) => event.markerRecordedEventAttributes?.markerName === "core_local_activity").length,
    };
  } finally {
    await connection.close();
  }
}

async function readAll(bench: Bench, count: number, root?: string) {
  const [warmUp, small] = [await warmUpFor("small", bench.seed), await folderOf("small", count, bench.seed)];
  async function measure(service: Service) {
    await sync(service, warmUp.root);
    const histories = {
      note: await historyOf(service, bench.seed, "one.md", note),
      mail: await historyOf(service, bench.seed, "one.eml", mail),
    };
    const cost = await costToService(service.pid(), () => service.cli("sync", small.root));
    await expectNoFailures(service);
    expectCount("Files with the planted word", await feedsWith(service, PLANTED.typed), count);
    return { ...cost, histories };
  }
  return withService(bench, measure, { root });
}

export const smallFiles: Row = {
  name: "small-files",
  async measure(bench) {
    const count = bench.scaled(2000, 2);
    const ours = await readAll(bench, count);
    const theirs = await readAll(bench, count, await withNormalActivities(bench.scratch));
    expectCount("The baseline's local activities", theirs.histories.mail.local, 0);

    const tasks = (["note", "mail"] as const).map((kind) => {
      const [own, baseline] = [ours.histories[kind].tasks, theirs.histories[kind].tasks];
      return {
        ...{ work: `Workflow tasks for one ${kind}`, figure: String(own), against: `${BASELINE}: ${baseline}` },
        ratio: `${(own / baseline).toFixed(2)}× as many`,
        target: { text: `at most ${MOST_TASKS}`, met: own <= MOST_TASKS },
      };
    });
    const work = `${counted(count)} notes and mails, \`xixo sync\``;
    return {
      lines: [compared(work, ours, BASELINE, theirs, { least: 3, byCpu: false }), ...tasks],
      notes: [`xixo's CPU time: ${listed(ours.cpu)}.`, `The baseline's: ${listed(theirs.cpu)}.`],
    };
  },
};
