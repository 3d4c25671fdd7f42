// What a user asks of the service.
import { basename } from "node:path";
import { type Analysis, analysisOf, type Run, runOf, untilEnded } from "../../src/cli/client/api.ts";
import { expectCount } from "../row.ts";
import { timed, until } from "../timing.ts";
import type { Service } from "./service.ts";

export async function request({ url, token }: Service, path: string, init?: RequestInit): Promise<string> {
  const response = await fetch(url + path, { ...init, headers: { authorization: `Bearer ${token}` } });
  const body = await response.text();
  if (!response.ok) throw new Error(`${path}: ${body}`);
  return body;
}

export async function analysisDone({ api }: Service, id: number): Promise<Analysis> {
  const analysis = await untilEnded(() => analysisOf(api, id));
  const isWhole = analysis.status === "done" && Object.values(analysis.steps).every((step) => !("error" in step));
  if (!isWhole) throw new Error(`An analysis ended ${analysis.status}:\n${analysis.log.join("\n")}`);
  return analysis;
}

export async function runDone({ api }: Service, { run_id }: { run_id: number }): Promise<Run> {
  const run = await untilEnded(() => runOf(api, run_id));
  if (run.status !== "done") throw new Error(`A ${run.kind} ended ${run.status}: ${run.error}`);
  return run;
}

/** Uploads a file, and waits until it has been read with no error. */
export async function upload(service: Service, name: string, bytes: Buffer | string) {
  const body = new FormData();
  body.set("file", new Blob([bytes]), name);
  const start = performance.now();
  const { analysis_id } = JSON.parse(await request(service, "/uploads", { method: "POST", body })) as {
    analysis_id: number;
  };
  const analysis = await analysisDone(service, analysis_id);
  return { ms: performance.now() - start, analysis };
}

export const textOf = (service: Service, { feed_id }: Analysis) => request(service, `/feeds/${feed_id}/text`);

export const feedsWith = async ({ api }: Service, q: string) =>
  (await api((to) => to.GET("/search", { params: { query: { q, limit: 1 } } }))).total;

/** Gives the folder's key. */
export async function attach({ api }: Service, root: string, settings = {}): Promise<string> {
  const key = basename(root);
  await api((to) => to.POST("/resources", { body: { type: "filesystem", key, settings: { root, ...settings } } }));
  return key;
}

/** Ends when the walk has. Its files are read after that. */
export const walk = async (service: Service, key: string) =>
  runDone(service, await service.api((to) => to.POST("/resources/{key}/sync", { params: { path: { key } } })));

export async function openAnalyses({ api }: Service): Promise<number> {
  const { reading } = await api((to) => to.GET("/activity"));
  return reading.queued + reading.running;
}

/** Attaches a folder, and waits until all of it has been read. */
export async function sync(service: Service, root: string): Promise<void> {
  await walk(service, await attach(service, root));
  await until(async () => (await openAnalyses(service)) === 0);
}

export async function expectNoFailures({ api }: Service): Promise<void> {
  const { failures } = await api((to) => to.GET("/failures"));
  expectCount(`Causes of failure (${failures.map(({ message }) => message).join("; ")})`, failures.length, 0);
}

export const timeToGet = (service: Service, path: string) => timed(() => request(service, path));
