export { analysis } from "./analysis.ts";
export { moreChildren } from "./children.ts";
export { fetch, scheduledSync, snapshot, sync } from "./runs.ts";
