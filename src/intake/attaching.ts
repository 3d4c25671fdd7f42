import { join } from "node:path";
import { z } from "zod";
import { makeMissesDue } from "../catalog/missed.ts";
import { Refusal, validated } from "../catalog/refusal.ts";
import {
  createResource,
  findResource,
  listResources,
  type Resource,
  resourceNamed,
  updateResource,
} from "../catalog/resources.ts";
import { tenantKeyOf } from "../catalog/tenants.ts";
import type { Grant } from "../catalog/tokens.ts";
import { RefusedAddress } from "../net/network.ts";
import { takesUploads, typeOf } from "../resources/index.ts";
import { type BackendSettings, openaiCompatible } from "../resources/openai-compatible.ts";
import { type ResourceType, settingsMarked } from "../resources/type.ts";
import { checkResource } from "./health.ts";
import type { Intake } from "./services.ts";
import { requireSource } from "./syncing.ts";

type Settings = Record<string, unknown>;

export const resourceOptions = z.strictObject({
  accepts: z
    .array(
      z.string().regex(/^(\*\/\*|[a-z]+\/(\*|[a-z0-9.+_-]+))$/, "give a type such as application/pdf, image/* or */*"),
    )
    .describe("The content types of the uploads that it takes."),
  max_bytes: z.int().min(0).nullable().describe("The largest upload that it takes."),
  archived: z.boolean().describe("An archived resource is not used, and its feeds stay."),
  sync_seconds: z
    .int()
    .min(10)
    .max(365 * 86_400)
    .nullable()
    .describe("How often it is synced, or null for only when asked."),
  default_storage: z.boolean(),
  default_backend: z.boolean().describe("It serves each of its roles ahead of any other backend."),
});

type Changes = Partial<z.infer<typeof resourceOptions>> & { settings?: Settings };

const USUAL_SYNC_SECONDS = 60 * 60;
/** The key of the backend that XIXO_MODEL_URL names. */
const ENVIRONMENT_KEY = "environment";

export async function attachResource(intake: Intake, grant: Grant, given: Changes & { type: string; key: string }) {
  const { settings = {}, ...row } = given;
  const admitted = await admit(intake, grant, typeOf(given), settings);
  const created = await intake.catalog.asTenant(grant.tenantId, async (tx) => {
    const { key, type, ...options } = row;
    const columns = intake.resources.columnsFor({ tenant_id: grant.tenantId, key, type }, admitted);
    const isFirstBackend =
      type === openaiCompatible.type && !(await listResources(tx)).some((other) => other.default_backend);
    const made = await createResource(tx, { key, type, ...columns });
    const sync_seconds = intake.resources.connect(made).source ? USUAL_SYNC_SECONDS : null;
    return requireFitting(
      intake,
      await updateResource(tx, made.id, { default_backend: isFirstBackend, sync_seconds, ...options }),
    );
  });
  return checkResource(intake, created);
}

/** Settings that are not given stay as they are, and null takes one away. */
export async function changeResource(intake: Intake, grant: Grant, key: string, { settings, ...options }: Changes) {
  const inTenant = intake.catalog.tenant(grant.tenantId);
  const resource = await inTenant((tx) => resourceNamed(tx, key));
  const columns =
    settings && intake.resources.columnsFor(resource, await changedSettings(intake, grant, resource, settings));
  const changed = await inTenant(async (tx) => {
    if (resource.type === openaiCompatible.type) await makeMissesDue(tx);
    return requireFitting(
      intake,
      await updateResource(tx, resource.id, { key, ...options, ...(columns && { ...columns, since: null }) }),
    );
  });
  return settings ? checkResource(intake, changed) : changed;
}

function changedSettings(intake: Intake, grant: Grant, resource: Resource, changes: Settings): Promise<Settings> {
  if (resource.from_environment) {
    throw new Refusal("invalid", "from_environment", `The settings of "${resource.key}" come from the environment.`);
  }
  const type = typeOf(resource);
  const moved = settingsMarked(type, "address").some(
    (name) => name in changes && changes[name] !== resource.settings[name],
  );
  const merged = { ...resource.settings, ...(!moved && intake.resources.secretsOf(resource)), ...changes };
  return admit(intake, grant, type, Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null)));
}

async function admit(intake: Intake, grant: Grant, type: ResourceType, given: Settings): Promise<Settings> {
  const { settings } = validated(z.object({ settings: type.settings }), { settings: given });
  for (const name of settingsMarked(type, "address").filter((name) => settings[name])) {
    await intake.resources
      .networkFor(type)
      .pin(new URL(settings[name] as string))
      .catch((error: unknown) => {
        throw error instanceof RefusedAddress
          ? new Refusal("invalid", "address_refused", `${name}: ${error.message}`)
          : error;
      });
  }
  const tenant = await intake.catalog.asTenant(grant.tenantId, tenantKeyOf);
  const ownFolders = intake.filesystemRoots.map((root) => join(root, tenant));
  return type.admit?.(settings, { isAdmin: grant.scopes.includes("xixo:admin"), ownFolders }) ?? settings;
}

function requireFitting(intake: Intake, resource: Resource): Resource {
  if (resource.sync_seconds && !resource.archived) requireSource(intake, resource);
  const unfit = (what: string) => new Refusal("invalid", "cannot_be_default", `Only ${what} can be that default.`);
  if (resource.default_storage && !takesUploads(resource)) throw unfit("a writable store");
  if (resource.default_backend && resource.type !== openaiCompatible.type) throw unfit("a model backend");
  return resource;
}

/** Makes the first tenant's backend match the environment, which may name none. */
export async function setEnvironmentBackend(intake: Intake, tenantId: number, settings?: BackendSettings) {
  const row = { tenant_id: tenantId, key: ENVIRONMENT_KEY, type: openaiCompatible.type };
  await intake.catalog.asTenant(tenantId, async (tx) => {
    const found = await findResource(tx, ENVIRONMENT_KEY);
    const existing = found?.from_environment ? found : undefined;
    if (!settings) {
      if (existing) await updateResource(tx, existing.id, { archived: true, default_backend: false, secrets: null });
      return;
    }
    const columns = intake.resources.columnsFor(row, settings);
    const { id } = existing ?? (await createResource(tx, { ...row, ...columns, from_environment: true }));
    await updateResource(tx, id, {
      ...columns,
      archived: false,
      away: false,
      ...(existing?.archived !== false && { default_backend: true }),
    });
    await makeMissesDue(tx);
  });
}
