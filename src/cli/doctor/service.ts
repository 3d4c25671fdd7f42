// What the service says of itself and of each resource.
import pMap from "p-map";
import type { Address } from "../client/address.ts";
import { type Api, connect, type Resource } from "../client/api.ts";
import { Failure } from "../client/exit.ts";
import { type Check, ok, problem, warning } from "./check.ts";

const BACKEND = "openai-compatible";

export async function checkService(given: Partial<Address>): Promise<{ checks: Check[]; ocrLanguages?: string[] }> {
  const checks: Check[] = [];
  try {
    const api = await connect(given);
    await api((to) => to.GET("/up"));
    checks.push(ok("Service", `${api.url}, with Postgres and Temporal answering`));
    const [settings, listed] = await Promise.all([api((to) => to.GET("/settings")), api((to) => to.GET("/resources"))]);
    const active = listed.resources.filter(({ archived }) => !archived);
    checks.push(...(await pMap(active, (resource) => checkResource(api, resource), { concurrency: 4 })));
    if (!active.some(({ type }) => type === BACKEND)) {
      const fix = "Start xixo with XIXO_MODEL_URL and XIXO_MODEL, or attach one in the web app's settings.";
      checks.push(warning("Backend", "No model, so no summaries or answers.", fix));
    }
    return { checks, ocrLanguages: settings.ocr_languages };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    checks.push(
      error.reason === "token"
        ? problem("Token", error.message, "Use the owner's token, which is in the file `token` of the data folder.")
        : problem("Service", "Not answering.", error.message),
    );
    return { checks };
  }
}

async function checkResource(api: Api, { key, type, from_environment }: Resource): Promise<Check> {
  const name = `${type === BACKEND ? "Backend" : "Resource"} ${key}`;
  const checked = await api((to) => to.POST("/resources/{key}/check", { params: { path: { key } } }));
  if (!checked.problem) return ok(name, type);
  const where = from_environment ? "the XIXO_MODEL variables" : "its settings in the web app";
  return problem(name, checked.problem, `${checked.away ? "Bring it back, or correct" : "Correct"} ${where}.`);
}
