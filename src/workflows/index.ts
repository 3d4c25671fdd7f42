export { analysis } from "./analysis.ts";
export { moreChildren } from "./children.ts";
export { fetch, snapshot, sync } from "./runs.ts";
