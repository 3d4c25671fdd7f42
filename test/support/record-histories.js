// Keeps those of the tests' workflow histories that show something which no recorded one shows.
import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { Client, Connection } from "@temporalio/client";
import { historyToJSON } from "@temporalio/common/lib/proto-utils";

const FOLDER = "test/histories";
const MOST_EVENTS = 150;
const OF_THIS_MACHINE = ["identity", "stackTrace", "binaryChecksum", "workerVersion"];
const STICKY_QUEUE = /\d+@[\w.-]+/g;
/** Any other activity is a step, and workflows treat all steps alike. */
const { createActivities } = await import("../../dist/activities/index.js");
const { STEP_NAMES } = await import("../../dist/analyzers/index.js");
const OWN = Object.keys(Reflect.apply(createActivities, null, [{}])).filter((name) => !STEP_NAMES.includes(name));

function featuresOf({ events }) {
  const type = events[0].workflowExecutionStartedEventAttributes.workflowType.name;
  return events.map(
    ({ eventType, activityTaskScheduledEventAttributes: normal, markerRecordedEventAttributes: local }) => {
      const marker = local?.details?.data && JSON.parse(atob(local.details.data.payloads[0].data));
      const activity = normal?.activityType.name ?? marker?.activity_type;
      const cause = events[0].workflowExecutionStartedEventAttributes.searchAttributes?.indexedFields?.XixoCause?.data;
      return [type, eventType, OWN.includes(activity) && activity, activity === "plan" && cause].join(" ");
    },
  );
}

export async function recordHistories(address) {
  await mkdir(FOLDER, { recursive: true });
  const known = new Set();
  for (const name of await readdir(FOLDER)) {
    for (const feature of featuresOf(JSON.parse(await readFile(`${FOLDER}/${name}`, "utf8")))) known.add(feature);
  }

  const connection = await Connection.connect({ address });
  const { workflow } = new Client({ connection });
  const runs = [];
  for await (const run of workflow.list()) if (run.historyLength && run.historyLength <= MOST_EVENTS) runs.push(run);
  for (const { workflowId, runId, type } of runs.sort((a, b) => a.historyLength - b.historyLength)) {
    const json = historyToJSON(await workflow.getHandle(workflowId, runId).fetchHistory());
    const history = JSON.parse(json.replace(STICKY_QUEUE, "sticky"), (key, value) =>
      OF_THIS_MACHINE.includes(key) ? undefined : value,
    );
    const fresh = [...new Set(featuresOf(history))].filter((feature) => !known.has(feature));
    if (fresh.length === 0) continue;
    for (const feature of fresh) known.add(feature);
    const name = `${type}-${createHash("sha256").update(fresh.join()).digest("hex").slice(0, 8)}`;
    await writeFile(`${FOLDER}/${name}.json`, `${JSON.stringify({ workflowId, ...history })}\n`);
  }
  await connection.close();
}
