export { analysis } from "./analysis.ts";
export { moreChildren } from "./children.ts";
export { embedding } from "./embedding.ts";
export { apply, fetch, scheduledAddress, scheduledSync, snapshot, sync, withdraw } from "./runs.ts";
export { webhook } from "./webhooks.ts";
