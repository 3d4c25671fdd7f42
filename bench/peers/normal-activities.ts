import { cp, mkdtemp, readdir, rename, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { ROOT } from "../service/service.ts";

const SWAPPED = `
  export * from "./own-activities.js";
  export { slow as quick, slowSteps as quickSteps } from "./own-activities.js";`;

/** A copy of the product whose workflows run each local activity as a normal one. Gives the copy's root. */
export async function withNormalActivities(scratch: string): Promise<string> {
  const root = await mkdtemp(join(scratch, "baseline-"));
  for (const name of await readdir(ROOT)) {
    if (name === "dist") await cp(join(ROOT, name), join(root, name), { recursive: true });
    else await symlink(join(ROOT, name), join(root, name));
  }
  const workflows = join(root, "dist/workflows");
  await rename(join(workflows, "activities.js"), join(workflows, "own-activities.js"));
  await writeFile(join(workflows, "activities.js"), SWAPPED);
  const workflowsPath = join(workflows, "index.js");
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") });
  await writeFile(join(root, "dist/workflows.bundle.js"), code);
  return root;
}
