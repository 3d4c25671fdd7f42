export { analysis } from "./analysis.ts";
export { moreChildren } from "./children.ts";
export { embedding } from "./embedding.ts";
export { fetch, scheduledAddress, scheduledSync, snapshot, sync } from "./runs.ts";
