import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";

/** A new, empty index of one folder, with Recoll's defaults. */
export async function recollOn(folder: string, scratch: string) {
  const config = await mkdtemp(join(scratch, "recoll-"));
  await writeFile(join(config, "recoll.conf"), `topdirs = "${folder}"\n`);
  return {
    index: () => execa("recollindex", ["-c", config]),
    async filesWith(word: string): Promise<number> {
      const { stdout } = await execa("recollq", ["-c", config, "-b", "-n", "0-1000000", word]);
      return new Set(stdout.split("\n").filter(Boolean)).size;
    },
  };
}
