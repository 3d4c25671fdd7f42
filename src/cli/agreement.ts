// A process with another key, or that looked for files in another place, would lose what the others saved. So the
// service records its key and marks its areas, and every process compares them with its own before it does anything.
import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Catalog } from "../catalog/database.ts";
import { getInstance, holdsFiles, type Instance, lockInstance, updateInstance } from "../catalog/instance.ts";
import { pendingMigrations } from "../catalog/migrate.ts";
import { createVault } from "../catalog/secrets.ts";
import { KEY_FILE, keptSecret } from "../embedded/data-folder.ts";
import { CannotStart } from "../embedded/processes.ts";
import { withScratch } from "../intake/scratch.ts";
import { type Area, areaAt, type Areas } from "./areas.ts";
import type { Settings } from "./settings.ts";

const WORDS = {
  stores: { what: "xixo's own stores", variables: "XIXO_STORES" },
  staging: { what: "staged files", variables: "XIXO_STAGING" },
};

const markFileOf = ({ name }: Area) => `${name}.mark`;

async function markIn(area: Area): Promise<string | undefined> {
  return (await area.top.find(markFileOf(area))) && text(await area.top.read(markFileOf(area)));
}

async function isHome({ homes }: Instance, area: Area): Promise<boolean> {
  const home = homes[area.name];
  return home?.service === area.service && home.mark === (await markIn(area));
}

function elsewhere({ homes }: Instance, { name, where }: Area, advice: string): CannotStart {
  const { what, variables } = WORDS[name];
  return new CannotStart(
    `This database has ${what} in ${homes[name]?.where ?? "another place"}, and they are not found in ${where} here. ` +
      `Set XIXO_DATA_DIR and the ${variables} variables as the service had them. ${advice}`,
  );
}

/** Refuses an area that another database uses. */
export async function requireVacant(area: Area, instanceId: string): Promise<void> {
  const mark = await markIn(area);
  if (mark === undefined || mark.startsWith(`${instanceId} `)) return;
  const { what, variables } = WORDS[area.name];
  const setting = area.inBucket ? `${variables}_PREFIX` : "XIXO_DATA_DIR";
  throw new CannotStart(`Another database has ${what} in ${area.where}. Use that database, or change ${setting}.`);
}

/** Leaves a new mark in an area, and returns what the database should say of it. */
export async function moveInto(area: Area, instanceId: string, scratch: string) {
  const mark = `${instanceId} ${randomUUID()}`;
  await withScratch(scratch, async (folder) => {
    await writeFile(join(folder, "mark"), mark);
    await area.top.write(markFileOf(area), join(folder, "mark"), { replace: true });
  });
  return { mark, service: area.service, where: area.where };
}

/** The secret key that this process was given, if it is the database's. */
async function fittingKey({ XIXO_SECRET_KEY, XIXO_DATA_DIR }: Settings, { key_check }: Instance) {
  const key = XIXO_SECRET_KEY ?? (await readFile(join(XIXO_DATA_DIR, KEY_FILE), "utf8").catch(() => "")).trim();
  return key_check && createVault(key).open("instance", key_check) ? key : undefined;
}

const anotherKey = (advice = "") =>
  new CannotStart(
    `This is not the secret key that the database was used with. Set XIXO_SECRET_KEY to the service's, ` +
      `which is in its ${KEY_FILE} unless it was given one.${advice}`,
  );

interface Claim {
  settings: Settings;
  catalog: Catalog;
  areas: Areas;
  scratch: string;
  /** Moves the staged files that are on the disk into the staging bucket. */
  moveStaged: () => Promise<void>;
}

/** The service's side. An area may change places while it holds nothing. */
export const claimInstance = ({ settings, catalog, areas, scratch, moveStaged }: Claim) =>
  catalog.acrossTenants(async (tx) => {
    const instance = await lockInstance(tx);
    const homes = { ...instance.homes };
    const fitting = await fittingKey(settings, instance);
    if (!fitting && instance.key_check && !settings.XIXO_SECRET_KEY_LOST) {
      throw anotherKey(" If it is lost, start once with XIXO_SECRET_KEY_LOST=true and give every secret again.");
    }

    const moving = [];
    for (const area of Object.values(areas)) {
      if (await isHome(instance, area)) continue;
      await requireVacant(area, instance.id);
      const isMovable = area.name === "staging" && (await isHome(instance, areaAt(area.name, settings.XIXO_DATA_DIR)));
      if (!isMovable && (await holdsFiles(tx, area.name))) {
        throw elsewhere(instance, area, "To move them, use `xixo backup` and `xixo restore`.");
      }
      moving.push(area);
    }
    for (const area of moving) {
      if (area.name === "staging") await moveStaged();
      homes[area.name] = await moveInto(area, instance.id, scratch);
    }

    const key =
      fitting ?? settings.XIXO_SECRET_KEY ?? (await keptSecret(join(settings.XIXO_DATA_DIR, KEY_FILE))).secret;
    const key_check = fitting ? instance.key_check : createVault(key).seal("instance", {});
    await updateInstance(tx, { id: instance.id, key_check, homes });
    return { key, instance: await getInstance(tx) };
  });

/** The side of a worker or a backup, which changes nothing. */
export async function joinInstance(settings: Settings, instance: Instance, areas: Areas) {
  const key = await fittingKey(settings, instance);
  if (!key) throw anotherKey();
  for (const area of Object.values(areas)) {
    if (await isHome(instance, area)) continue;
    throw elsewhere(instance, area, "Hosts that share no folder need a bucket, in XIXO_STORES_BUCKET.");
  }
  return { key, instance };
}

/** Throws once a service has started with a newer release, another key or another area than this process has. */
export async function requireUnchanged(catalog: Catalog, joined: Instance): Promise<void> {
  await pendingMigrations(catalog);
  const terms = ({ id, key_check, homes }: Instance) => JSON.stringify([id, key_check, homes]);
  if (terms(await getInstance(catalog.asOwner)) === terms(joined)) return;
  throw new CannotStart("The service's key, stores or staging have changed. Start this process with its settings.");
}
