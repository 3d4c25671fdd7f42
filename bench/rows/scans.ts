import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Print, scan } from "../inputs/pictures.ts";
import { recall } from "../inputs/prose.ts";
import { randomFor } from "../inputs/random.ts";
import { ocrmypdf } from "../peers/ocrmypdf.ts";
import { OCRMYPDF } from "../peers/packages.ts";
import { type Bench, type Line, type Row, speedup } from "../row.ts";
import { textOf, upload } from "../service/requests.ts";
import { withService } from "../service/service.ts";

const LEAST_RECALL = 0.995;

interface Case extends Print {
  name: string;
  pages: number;
  /** How many times as fast as the peer it should be read. */
  least?: number;
}

const percent = (share: number) => `${(100 * share).toFixed(2)}%`;

async function compare(bench: Bench, { name, pages, least, ...print }: Case): Promise<Line[]> {
  const work = `${name}, ${bench.scaled(pages)} pages`;
  const warmUp = await scan(randomFor(bench.seed, "warm-up"), bench.scaled(2));
  const { bytes, text } = await scan(randomFor(bench.seed, work), bench.scaled(pages), print);

  const ours = await withService(bench, async (service) => {
    await upload(service, "warm-up.pdf", warmUp.bytes);
    const { ms, analysis } = await upload(service, "scan.pdf", bytes);
    return { ms, text: await textOf(service, analysis) };
  });
  async function byPeer(pdf: Buffer) {
    await writeFile(join(bench.scratch, "scan.pdf"), pdf);
    return ocrmypdf(join(bench.scratch, "scan.pdf"), bench.scratch);
  }
  await byPeer(warmUp.bytes);
  const theirs = await byPeer(bytes);

  const [ourRecall, theirRecall] = [recall(text, ours.text), recall(text, theirs.text)];
  return [
    speedup(`${work}, upload to done`, ours.ms, "ocrmypdf", theirs.ms, least),
    {
      ...{ work: `${work}, word recall`, figure: percent(ourRecall), against: `ocrmypdf: ${percent(theirRecall)}` },
      ratio: (ourRecall / theirRecall).toFixed(4),
      target: { text: `at least ${percent(LEAST_RECALL)}`, met: ourRecall >= LEAST_RECALL },
    },
  ];
}

const rowOf = (name: string, ...cases: Case[]): Row => ({
  name,
  needs: [OCRMYPDF],
  async measure(bench) {
    const lines: Line[] = [];
    for (const one of cases) lines.push(...(await compare(bench, one)));
    return { lines };
  },
});

export const shortScan = rowOf("scan", { name: "A scan", pages: 8, least: 2.5 });
export const longScan = rowOf("long-scan", { name: "A long scan", pages: 80, least: 2.5 });
export const hardScans = rowOf(
  "hard-scans",
  { name: "A scan skewed by 3°", pages: 4, skew: 3 },
  { name: "A scan of 6-point print", pages: 2, points: 6 },
);
