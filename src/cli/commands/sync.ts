import { realpath } from "node:fs/promises";
import { basename, isAbsolute } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Api, connect, runOf, untilEnded } from "../client/api.ts";
import { clientCommand, report, type Shared } from "../client/command.ts";
import { endAs, Failure } from "../client/exit.ts";
import { bar, counted } from "../client/figures.ts";
import { whyEnded } from "../client/learned.ts";
import { bad, showBelow, warn } from "../client/terminal.ts";

const LOOK_SECONDS = 0.5;

export const sync = clientCommand("sync", "sync a resource, or attach a folder and read it where it is", [
  "xixo sync ~/Documents",
  "xixo sync mail",
])
  .argument("<resource>", "a resource's key, or a folder on the machine that serves")
  .option("--key <key>", "the key for a folder that is not attached yet, instead of its name")
  .option("--no-wait", "return as soon as the sync has started")
  .action(async (named: string, options: Shared & { key?: string; wait: boolean }) => {
    const api = await connect(options);
    const key = await resourceFor(api, named, options.key);
    const before = await countUnfinished(api);
    const started = await api((to) => to.POST("/resources/{key}/sync", { params: { path: { key } } }));
    if (!options.wait) {
      report(options, { resource: key, ...started }, [`Syncing ${key}, as run ${started.run_id}.`]);
      return;
    }

    const run = await untilEnded(async () => {
      const now = await runOf(api, started.run_id, LOOK_SECONDS);
      showBelow(`Listed ${now.seen}, of which ${now.changed} new or changed`);
      return now;
    });
    await untilRead(api, key);
    showBelow();

    const unfinished = Math.max(0, (await countUnfinished(api)) - before);
    const troubles = [
      ...(run.error || run.status !== "done" ? [whyEnded(run)] : []),
      ...(unfinished > 0
        ? [`${counted(unfinished, "analysis", "analyses")} did not finish. \`xixo status\` says why.`]
        : []),
    ];
    const tally = `${key}: ${run.seen} listed, ${run.changed} new or changed, ${run.gone} gone.`;
    report(options, { ...started, ...run, unfinished }, [tally, ...troubles.map(bad)]);
    if (troubles.length > 0) endAs("failed");
  });

/** A key comes before a folder of the same name, which ./NAME then means. */
async function resourceFor(api: Api, named: string, givenKey?: string): Promise<string> {
  const { resources } = await api((to) => to.GET("/resources"));
  const keys = resources.map(({ key }) => key);
  if (keys.includes(named)) return named;
  // A full path may be one that only the service's machine has.
  const root = await realpath(named).catch(() => (isAbsolute(named) ? named : undefined));
  if (!root)
    throw new Failure("not_found", `There is no folder or resource "${named}". The keys are ${keys.join(", ")}.`);
  const attached = resources.find(({ type, settings }) => type === "filesystem" && settings.root === root);
  if (attached) return attached.key;

  const key = givenKey ?? freeKey(basename(root), keys);
  await api((to) => to.POST("/resources", { body: { type: "filesystem", key, settings: { root } } }));
  warn(`Attached ${root} as "${key}". From now on xixo follows its changes.`);
  return key;
}

function freeKey(name: string, taken: string[]): string {
  const words = name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .match(/[a-z0-9]+/g);
  const stem = (words?.join("-") ?? "folder").slice(0, 50);
  let key = stem;
  for (let copy = 2; taken.includes(key); copy++) key = `${stem}-${copy}`;
  return key;
}

async function countUnfinished(api: Api): Promise<number> {
  const query = { cause: "sync", status: "failed,gated", limit: 1 } as const;
  return (await api((to) => to.GET("/analyses", { params: { query } }))).total;
}

/** A sync has ended when its walk has, and its files are read after that. */
async function untilRead(api: Api, key: string): Promise<void> {
  for (let most = 0; ;) {
    const unread = (await api((to) => to.GET("/activity"))).syncs.find(({ resource }) => resource === key)?.unread;
    if (!unread) return;
    most = Math.max(most, unread);
    showBelow(`${bar(most - unread, most)} ${unread} to read. After Ctrl-C, xixo reads on.`);
    await sleep(LOOK_SECONDS * 1000);
  }
}
