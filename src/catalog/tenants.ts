import { sql } from "kysely";
import { z } from "zod";
import { type Catalog, toJson, type Tx } from "./database.ts";
import { notFound, Refusal } from "./refusal.ts";

export const tenantKey = z.string().regex(/^[a-z0-9][a-z0-9_-]{0,62}$/i, "use up to 63 letters, digits, - and _");

export const tenantSettings = z.strictObject({
  thumbnail_width: z.int().min(32).max(2000).describe("In pixels."),
  hires_size: z.int().min(256).max(8000).describe("The longest edge of a hi-res image, in pixels."),
  ocr_languages: z.array(z.string().regex(/^\w+$/)).min(1).max(8).describe("Tesseract's names, such as eng and deu."),
  summary_language: z
    .string()
    .regex(/^[\p{L}\p{M} ()-]{2,40}$/u, "give a language's name, such as German")
    .nullable()
    .describe("The language of summaries and tags, or null for each file's own."),
  min_animation_frames: z.int().min(1).max(16).describe("The fewest frames of an animation that a model is shown."),
  max_animation_frames: z.int().min(1).max(16).describe("The most. Between the two, it is one frame in ten."),
});

export type TenantSettings = z.infer<typeof tenantSettings>;

export const DEFAULTS: TenantSettings = {
  thumbnail_width: 320,
  hires_size: 1500,
  ocr_languages: ["eng"],
  summary_language: null,
  min_animation_frames: 4,
  max_animation_frames: 4,
};

/** Creates a tenant with its stores and whatever `furnish` adds, all or nothing. */
export async function createTenant<T>(catalog: Catalog, key: string, furnish: (tx: Tx, id: number) => Promise<T>) {
  return catalog.acrossTenants(async (tx) => {
    const tenant = await tx
      .insertInto("tenants")
      .values({ key })
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .executeTakeFirst();
    if (!tenant) throw new Refusal("invalid", "key_taken", `There is already a tenant with the key "${key}".`);

    const store = (name: string) => ({
      tenant_id: tenant.id,
      key: name,
      type: "filesystem",
      settings: toJson({ root: `stores/${tenant.id}/${name}`, writable: true }),
      internal: name !== "files",
      default_storage: name === "files",
    });
    const web = { tenant_id: tenant.id, key: "web", type: "web", settings: toJson({}) };
    await tx
      .insertInto("resources")
      .values([...["files", "children", "derived"].map(store), web])
      .execute();
    return furnish(tx, tenant.id);
  });
}

export async function tenantIdOf({ asOwner }: Catalog, key: string): Promise<number> {
  const found = await asOwner.selectFrom("tenants").select("id").where("key", "=", key).executeTakeFirst();
  return found?.id ?? notFound(`tenant "${key}"`);
}

export async function tenantKeyOf(tx: Tx): Promise<string> {
  return (await tx.selectFrom("tenants").select("key").executeTakeFirstOrThrow()).key;
}

export async function readSettings(tx: Tx): Promise<TenantSettings> {
  const { settings } = await tx.selectFrom("tenants").select("settings").executeTakeFirstOrThrow();
  return { ...DEFAULTS, ...(settings as Partial<TenantSettings>) };
}

export async function changeSettings(tx: Tx, changes: Partial<TenantSettings>): Promise<TenantSettings> {
  await tx
    .updateTable("tenants")
    .set({ settings: sql`settings || ${toJson(changes)}::jsonb` })
    .execute();
  return readSettings(tx);
}
