import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { z } from "zod";
import { PAGE_TYPE } from "../analyzers/content-types.ts";
import { snapshotFile } from "../analyzers/page.ts";
import { storable, toJson, type Tx } from "../catalog/database.ts";
import { createFeed, replaceBytes, updateFeed } from "../catalog/feeds.ts";
import { originalOf, saveReference } from "../catalog/references.ts";
import { Refusal } from "../catalog/refusal.ts";
import { activeResources, type Resource } from "../catalog/resources.ts";
import { createRun } from "../catalog/runs.ts";
import { requireFitting } from "../programs/browser.ts";
import { type SnapshotRequest, web, windowWidth } from "../resources/web/index.ts";
import { claim } from "./adding.ts";
import { admitUrl, fetchRequest, type Running } from "./fetching.ts";
import { openAnalysis } from "./opening.ts";
import { stemOf } from "./paths.ts";
import { candidatesFor, write } from "./placement.ts";
import { withScratch } from "./scratch.ts";
import type { Intake } from "./services.ts";

export const snapshotRequest = fetchRequest.extend({
  width: windowWidth.optional().describe("The window's width in pixels. The web resource's by default."),
  full_page: z.boolean().optional().describe("Whether to go on below the window. The web resource's by default."),
});

const sha256 = (content: string | Buffer) => createHash("sha256").update(content).digest("hex");

/** The active web resource with this key. Without one, it is `web` or else the first. */
async function webResource(tx: Tx, key?: string): Promise<Resource> {
  const active = await activeResources(tx, web.type);
  const found = active.find((one) => one.key === (key ?? "web")) ?? (key === undefined ? active[0] : undefined);
  if (found) return found;
  throw new Refusal("invalid", "no_web_resource", `There is no active web resource${key ? ` "${key}"` : ""}.`);
}

/** Starts a snapshot, and returns its run's id. */
export async function snapshotUrl(intake: Intake, tenantId: number, asked: SnapshotRequest, key?: string) {
  const request = toJson({ ...asked, url: await admitUrl(intake, asked.url) });
  const run = await intake.catalog.asTenant(tenantId, async (tx) => {
    const resource = await webResource(tx, key);
    await storeFor(tx, intake.resources.connectAs(web, resource).storage, 0);
    return createRun(tx, { kind: "snapshot", resource_id: resource.id, request });
  });
  await intake.workflows.startRun(run);
  return run.id;
}

async function storeFor(tx: Tx, named: string | undefined, size: number): Promise<Resource> {
  const store = (await candidatesFor(tx, { mime: PAGE_TYPE, size })).find(({ key }) => key === (named ?? key));
  if (store) return store;
  const which = named ? `"${named}" is not an active store that` : "No active store";
  throw new Refusal("invalid", "no_store", `${which} accepts ${PAGE_TYPE}${size ? ` at ${size} bytes` : ""}.`);
}

/** The same for every snapshot of a URL, so that they share a feed. */
function snapshotPath({ href, host, pathname }: URL): string {
  return `snapshots/${stemOf(host + pathname)}-${sha256(href).slice(0, 16)}.xixo.png`;
}

/** Renders a page and writes it straight to a store, as the new bytes of its URL's feed. */
export async function addSnapshot(intake: Intake, resource: Resource, request: SnapshotRequest, running: Running) {
  const { render, storage } = intake.resources.connectAs(web, resource);
  const { png, refused, ...page } = await render(request, running.signal);
  const taken_at = new Date().toISOString();
  const bytes = await snapshotFile(png, { ...page, taken_at, ...(refused.length > 0 && { refused }) });
  requireFitting(bytes);

  const url = Object.assign(new URL(request.url), { hash: "" });
  const described = { title: storable(page.title).trim() || url.href, source: url.href };
  const [mime, digest, size] = [PAGE_TYPE, sha256(bytes), bytes.length];

  async function save(tx: Tx, file: string) {
    const store = await storeFor(tx, storage, size);
    const { path, holder } = await claim(tx, snapshotPath(url));
    const { id } = holder ?? (await createFeed(tx, { type: "xixo:file", key: posix.basename(path), mime, path }));
    // Before the store is touched, since the run may have been cancelled.
    await running.conclude(tx, id);
    const original = await originalOf(tx, id);
    const own = original?.resource_id === store.id ? original : undefined;
    const written = await write(intake, tx, { id, path, digest }, file, store, own);
    await replaceBytes(tx, id, { digest, size });
    await updateFeed(tx, id, { ...described, staged: null });
    saveReference(tx, { feed_id: id, resource_id: store.id, role: "original", mime, digest, ...written });
    return openAnalysis(intake, tx, id, { cause: "sync" });
  }

  const analysis = await withScratch(intake.scratch, async (folder) => {
    const file = join(folder, "snapshot");
    await writeFile(file, bytes);
    return intake.catalog.asTenant(running.tenantId, (tx) => save(tx, file));
  });
  await analysis.launch();
}
