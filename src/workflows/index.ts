export { analysis } from "./analysis.ts";
export { moreChildren } from "./children.ts";
export { sync } from "./runs.ts";
