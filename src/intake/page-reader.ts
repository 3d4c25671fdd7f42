import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { UNKNOWN_TYPE } from "../analyzers/content-types.ts";
import { Unreadable } from "../analyzers/readers/pool.ts";
import { DEFAULTS } from "../catalog/tenants.ts";
import { NotRetrieved } from "../net/failures.ts";
import type { PageText, WebTools } from "../resources/web/tools.ts";
import { withScratch } from "./scratch.ts";
import type { Intake } from "./services.ts";

/** Has a reader process turn a download into text. */
export function pageReader({ readers, scratch: parent }: Pick<Intake, "readers" | "scratch">): WebTools["textOf"] {
  return ({ body, mime = UNKNOWN_TYPE, charset }, signal) =>
    withScratch(parent, async (scratch) => {
      const path = join(scratch, "page");
      const file = createWriteStream(path);
      await pipeline(body, file);
      const input = { path, mime, size: file.bytesWritten, settings: DEFAULTS, results: {}, scratch };
      try {
        return (await readers.run({ webPage: { charset }, input }, { signal })) as PageText;
      } catch (error) {
        throw error instanceof Unreadable ? new NotRetrieved(error.message) : error;
      }
    });
}
