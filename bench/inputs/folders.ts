import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import pMap from "p-map";
import { docx, mail, type Maker, note, typedPdf, xlsx } from "./documents.ts";
import { photo, scan } from "./pictures.ts";
import { between, randomFor, several } from "./random.ts";

/** These are in no sentence of the prose. */
export const PLANTED = { typed: "albatross", scanned: "evergreen" };

interface Kind {
  extension: string;
  /** How many of each hundred files. */
  share: number;
  /** The least and the most pages, paragraphs or rows. */
  sizes: [number, number];
  make: Maker;
  planted?: string;
}

const scanned: Maker = async (random, pages, ending) => (await scan(random, pages, { ending })).bytes;

const MIXES = {
  mixed: [
    { extension: "pdf", share: 1, sizes: [1, 3], make: scanned, planted: PLANTED.scanned },
    { extension: "jpg", share: 10, sizes: [12, 12], make: photo },
    { extension: "xlsx", share: 9, sizes: [20, 300], make: xlsx, planted: PLANTED.typed },
    { extension: "docx", share: 20, sizes: [5, 40], make: docx, planted: PLANTED.typed },
    { extension: "eml", share: 30, sizes: [1, 6], make: mail, planted: PLANTED.typed },
    { extension: "pdf", share: 30, sizes: [1, 6], make: typedPdf, planted: PLANTED.typed },
  ],
  small: [
    { extension: "md", share: 50, sizes: [1, 4], make: note, planted: PLANTED.typed },
    { extension: "eml", share: 50, sizes: [1, 4], make: mail, planted: PLANTED.typed },
  ],
} satisfies Record<string, Kind[]>;

// Photos take a minute to make, so folders are kept for as long as the code that makes them stays the same.
const HERE = fileURLToPath(new URL(".", import.meta.url));
const makers = readdirSync(HERE).map((name) => readFileSync(join(HERE, name), "utf8"));
const KEPT = join(
  HERE,
  "../../node_modules/.cache/xixo-bench",
  createHash("sha256").update(makers.join()).digest("hex").slice(0, 8),
);

/** At least one of each kind, in a shuffled order, fifty to a subfolder. */
function planOf(kinds: Kind[], count: number, seed: number) {
  const random = randomFor(seed, "order");
  const countOf = ({ share }: Kind) => Math.ceil((count * share) / 100);
  return kinds
    .flatMap((kind) => several(countOf(kind), (copy) => ({ kind, copy, place: random() })))
    .sort((a, b) => a.copy / countOf(a.kind) - b.copy / countOf(b.kind))
    .slice(0, count)
    .sort((a, b) => a.place - b.place)
    .map(({ kind }, index) => ({ kind, path: `${Math.floor(index / 50)}/${index}.${kind.extension}` }));
}

export type Folder = Awaited<ReturnType<typeof folderOf>>;

/** A folder whose files are all in the system's cache. One for warming up has other contents, and no planted words. */
export async function folderOf(mix: keyof typeof MIXES, count: number, seed: number, isWarmUp = false) {
  const name = `${isWarmUp ? "warm-up-" : ""}${mix}-${count}-seed-${seed}`;
  const [root, part] = [join(KEPT, name), join(KEPT, `${name}.part`)];
  const plan = planOf(MIXES[mix], count, seed);

  async function write({ kind: { make, sizes, planted }, path }: (typeof plan)[number]) {
    const random = randomFor(seed, `${name}/${path}`);
    const ending = `Filed under ${isWarmUp ? "nothing" : planted} today.`;
    await mkdir(dirname(join(part, path)), { recursive: true });
    await writeFile(join(part, path), await make(random, between(random, ...sizes), ending));
  }
  if (!existsSync(root)) {
    await rm(part, { recursive: true, force: true });
    await pMap(plan, write, { concurrency: availableParallelism() });
    await rename(part, root);
    // A sync waits for a file that was written in the last second.
    await sleep(1000);
  }

  const files = plan.map(({ path }) => join(root, path));
  let bytes = 0;
  for (const file of files) bytes += (await readFile(file)).length;
  return { root, files, bytes, holding: (word: string) => plan.filter(({ kind }) => kind.planted === word).length };
}

/** Some of every kind, to load each reader and program before the clock starts. */
export const warmUpFor = (mix: keyof typeof MIXES, seed: number) => folderOf(mix, mix === "mixed" ? 6 : 20, seed, true);
