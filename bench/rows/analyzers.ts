import { PLANTED } from "../inputs/folders.ts";
import { type Format, FORMATS } from "../inputs/formats.ts";
import { randomFor } from "../inputs/random.ts";
import { type Bench, counted, type Line, type Row, slowdown } from "../row.ts";
import { textOf, upload } from "../service/requests.ts";
import { type Service, withService } from "../service/service.ts";
import { median } from "../timing.ts";

async function compare({ seed, scaled }: Bench, service: Service, format: Format): Promise<Line> {
  const { analyzer, extension, unit, make, wordless } = format;
  // Each file is a new one, since the same bytes are never read twice.
  async function read(size: number, run: number | string): Promise<number> {
    const name = `${size}-${run}.${extension}`;
    const { ms, analysis } = await upload(service, name, await make(randomFor(seed, name), size, PLANTED.typed));
    if (!wordless && !(await textOf(service, analysis)).includes(PLANTED.typed)) {
      throw new Error(`${name} was not read to its end.`);
    }
    return ms;
  }
  const usual = scaled(format.usual);
  await read(1, "warm-up");
  const usualMs = await median(scaled(3), (run) => read(usual, run));
  // Pictures and recordings take seconds to make and to read, which one run measures well enough.
  const largeMs = await median(wordless ? 1 : scaled(3), (run) => read(10 * usual, run));
  return slowdown(`${analyzer}: ${extension}, ${counted(10 * usual)} ${unit}`, largeMs, counted(usual), usualMs, 10);
}

export const analyzers: Row = {
  name: "analyzers",
  measure: (bench) =>
    withService(bench, async (service) => {
      const lines: Line[] = [];
      for (const format of FORMATS) lines.push(await compare(bench, service, format));
      return { lines };
    }),
};
