import { z } from "zod";
import { extensionFor, UNKNOWN_TYPE } from "../analyzers/content-types.ts";
import { toJson, type Tx } from "../catalog/database.ts";
import { Refusal } from "../catalog/refusal.ts";
import { activeResources } from "../catalog/resources.ts";
import { createRun } from "../catalog/runs.ts";
import { type Download, download, sourceUrl } from "../net/download.ts";
import { takesUploads } from "../resources/index.ts";
import { refuse } from "../resources/web/index.ts";
import { add, claimFree } from "./adding.ts";
import { stemOf, timedPath } from "./paths.ts";
import type { Intake } from "./services.ts";

const LIMITS = { megabytes: 100, seconds: 30 * 60 };
/** One with no letter is part of the name, as in 1706.03762. */
const EXTENSION = /(?<=.)\.(?=\d*[a-z])([a-z\d]{1,16})$/i;

export const fetchRequest = z.object({ url: z.string().max(8192).describe("An http or https URL.") });

/** What a run's work is given: its signal, and what to save in the transaction that gives it a feed. */
export interface Running {
  tenantId: number;
  signal: AbortSignal;
  conclude: (tx: Tx, feedId: number) => Promise<void>;
}

/** The URL in its usual form, or a `Refusal` if it does not pass the address check. */
export async function admitUrl({ resources }: Intake, given: string): Promise<string> {
  try {
    return (await resources.network.check(sourceUrl(given).href)).href;
  } catch (error) {
    return refuse(error);
  }
}

/** Starts a fetch, and returns its run's id. */
export async function fetchUrl(intake: Intake, tenantId: number, given: string): Promise<number> {
  const url = await admitUrl(intake, given);
  const run = await intake.catalog.asTenant(tenantId, async (tx) => {
    if (!(await activeResources(tx)).some(takesUploads)) {
      throw new Refusal("invalid", "no_store", "There is no active store to put a download in.");
    }
    return createRun(tx, { kind: "fetch", request: toJson({ url }) });
  });
  await intake.workflows.startRun(run);
  return run.id;
}

/** Downloads a URL, and adds it as an upload would be. */
export async function addDownload(intake: Intake, url: string, { tenantId, signal, conclude }: Running) {
  const { bytes, file } = await download(intake.resources.network, url, { ...LIMITS, signal }, async (file) => ({
    file,
    bytes: await intake.staging.receive(file.body),
  }));
  const claimPath = (tx: Tx) => claimFree(tx, (copy) => downloadPath(file, new Date(), copy));
  await add(intake, tenantId, { type: "xixo:file", source: file.url.href, bytes, claimPath, alongside: conclude });
}

export function downloadPath(
  { url, name, mime = UNKNOWN_TYPE }: Omit<Download, "body">,
  at: Date,
  copy: number,
): string {
  const file = name.split(/[/\\]/).at(-1)?.trim() ?? "";
  const extension = EXTENSION.exec(file)?.[1]?.toLowerCase() ?? extensionFor(mime);
  const stem = stemOf(file.replace(EXTENSION, "")) || stemOf(url.hostname) || "download";
  return timedPath("downloads", stem, extension, at, copy);
}
