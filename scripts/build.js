import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import openapiTS, { astToString } from "openapi-typescript";
import { run } from "./run.js";

export async function build() {
  console.log("Building…");
  mkdirSync("dist", { recursive: true });
  // The web app is built apart, from web/ alone.
  for (const name of readdirSync("dist")) if (name !== "web") rmSync(join("dist", name), { recursive: true });
  run(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"]);
  const workflowsPath = resolve("dist/workflows/index.js");
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") });
  writeFileSync("dist/workflows.bundle.js", code);
  await writeApiTypes();
}

/** The web app and the command line import these as "#api". */
async function writeApiTypes() {
  /** @type {(path: string) => Promise<typeof import("../src/api/openapi.ts")>} */
  const importBuilt = (path) => import(path);
  const { openApiDocument } = await importBuilt("../dist/api/openapi.js");
  const types = await openapiTS(JSON.stringify(openApiDocument()), { defaultNonNullable: false });
  mkdirSync("generated", { recursive: true });
  writeFileSync("generated/api.d.ts", astToString(types));
}
