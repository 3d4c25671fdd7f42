import { execa } from "execa";
import { folderOf } from "../inputs/folders.ts";
import { counted, duration, expectCount, type Row, slowdown } from "../row.ts";
import { asOwner } from "../service/catalogs.ts";
import { attach, openAnalyses, walk } from "../service/requests.ts";
import { type Service, withService } from "../service/service.ts";
import { median, timed } from "../timing.ts";

const RUNS = 5;

/** Lists the files behind a closed gate and marks them as read, since reading them would take most of an hour. */
async function attachAsRead(service: Service, root: string): Promise<string> {
  const gate = (closed: boolean) => service.api((to) => to.PUT("/gates", { body: { gate: "analyze", closed } }));
  await gate(true);
  const key = await attach(service, root, { watch: false });
  await walk(service, key);
  await asOwner(service, async (client) => {
    await client.query("select set_config('xixo.tenant', '1', false)");
    await client.query("update feed_references set analyzed_at = now(), digest = md5(path)");
    await client.query("vacuum analyze");
  });
  await gate(false);
  return key;
}

/** A sync and `find` on a folder of so many files. */
async function timeBoth(service: Service, count: number, seed: number) {
  const { root } = await folderOf("small", count, seed);
  const key = await attachAsRead(service, root);
  async function syncAgain() {
    const { seen, changed } = await walk(service, key);
    expectCount("Unchanged files", seen - changed, count);
  }
  const syncMs = await median(RUNS, () => timed(syncAgain));
  expectCount("Analyses opened", await openAnalyses(service), 0);
  const find = () => execa("find", [root, "-type", "f", "-printf", "%s %T@ %p\\n"], { stdout: "ignore" });
  return { syncMs, findMs: await median(RUNS, () => timed(find)) };
}

export const unchanged: Row = {
  name: "unchanged",
  measure: (bench) =>
    withService(bench, async (service) => {
      const count = bench.scaled(20_000, 2);
      const all = await timeBoth(service, count, bench.seed);
      const one = await timeBoth(service, 1, bench.seed);
      const work = `Syncing ${counted(count)} unchanged files`;
      return {
        lines: [slowdown(work, all.syncMs, "`find -printf`", all.findMs, 15)],
        notes: [
          `Both times include what one file takes: ${duration(one.syncMs)} to sync, ${duration(one.findMs)} to find.`,
        ],
      };
    }),
};
