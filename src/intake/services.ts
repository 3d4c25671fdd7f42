import type { Catalog } from "../catalog/database.ts";
import type { OpenStore } from "../resources/index.ts";
import type { Staging } from "./staging.ts";
import type { Workflows } from "./workflows.ts";

/** What taking in a file needs. The API and the activities each add their own to it. */
export interface Intake {
  catalog: Catalog;
  staging: Staging;
  openStore: OpenStore;
  workflows: Workflows;
  /** How long an analysis may wait before its first step, or 0 for no limit. */
  queueSeconds: number;
}
