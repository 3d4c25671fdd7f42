import type { Row } from "../row.ts";
import { analyzers } from "./analyzers.ts";
import { ask } from "./ask.ts";
import { backlog } from "./backlog.ts";
import { firstPaint } from "./first-paint.ts";
import { folder } from "./folder.ts";
import { memoryGrowth } from "./memory-growth.ts";
import { memory } from "./memory.ts";
import { hardScans, longScan, shortScan } from "./scans.ts";
import { search } from "./search.ts";
import { searchable } from "./searchable.ts";
import { smallFiles } from "./small-files.ts";
import { snapshot } from "./snapshot.ts";
import { startUp } from "./start-up.ts";
import { unchanged } from "./unchanged.ts";

export const ROWS: Row[] = [
  ...[shortScan, longScan, hardScans, folder, searchable, smallFiles, unchanged, backlog, search, memory, memoryGrowth],
  ...[analyzers, snapshot, ask, startUp, firstPaint],
];
