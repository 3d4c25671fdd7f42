// Node 20 cannot run TypeScript, so it is translated as it is imported.
import { register } from "node:module";

register("./typescript.js", import.meta.url);
await import("./main.ts");
