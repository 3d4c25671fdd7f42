// Runs that are in flight during an upgrade go on under the new code, which must take the same steps as far as they got.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { DefaultLogger, Runtime, Worker } from "@temporalio/worker";

Runtime.install({
  logger: new DefaultLogger("ERROR", () => undefined),
  telemetryOptions: { logging: { forward: {} } },
});

const recorded = readdirSync("test/histories").map((name) => {
  const { workflowId, ...history } = JSON.parse(readFileSync(`test/histories/${name}`, "utf8"));
  return { name, workflowId, history };
});

async function failuresOf(code) {
  const failures = Array.of<string>();
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle: { code } }, recorded)) {
    if (error) failures.push(`${workflowId}: ${error.message}`);
  }
  return failures;
}

const bundle = readFileSync("dist/workflows.bundle.js", "utf8");

test("every workflow has a recorded history", () => {
  const exported = readFileSync("src/workflows/index.ts", "utf8").match(/(?<=\{ |, )\w+/g) ?? [];
  expect([...new Set(recorded.map(({ name }) => name.split("-")[0]))].sort()).toEqual(exported.sort());
});

test("the recorded histories replay", async () => {
  expect(await failuresOf(bundle)).toEqual([]);
});

test("they do not replay on a workflow that takes another step", async () => {
  const changed = bundle.replace(".quick.filing(ref)", ".slow.filing(ref)");
  expect(changed).not.toBe(bundle);
  expect((await failuresOf(changed)).join()).toMatch(/nondetermin/i);
});
