import type PQueue from "p-queue";
import type { Readers } from "../analyzers/readers/pool.ts";
import type { Catalog } from "../catalog/database.ts";
import type { Resources } from "../resources/index.ts";
import type { Originals } from "./originals.ts";
import type { Staging } from "./staging.ts";
import type { Workflows } from "./workflows.ts";

/** What taking in a file needs. The API and the activities each add their own to it. */
export interface Intake {
  catalog: Catalog;
  staging: Staging;
  resources: Resources;
  originals: Originals;
  readers: Readers;
  /** This process's working folder, and its readers'. */
  scratch: string;
  workflows: Workflows;
  /** A placement holds a database connection while it writes, so a slow store must not get them all. */
  placements: PQueue;
  /** How long an analysis may wait before its first step, or 0 for no limit. */
  queueSeconds: number;
  /** How long an analysis that an edge has caused waits for more edges. */
  edgeSeconds: number;
  slotsPerTenant: number;
  /** Each tenant may attach folders inside its own folder under one of these. */
  filesystemRoots: string[];
}
